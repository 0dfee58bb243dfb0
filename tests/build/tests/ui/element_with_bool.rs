#[derive(Clone, Copy, kernsmith::Element)]
#[repr(C)]
struct Mask([bool; 4]);

fn main() {}
