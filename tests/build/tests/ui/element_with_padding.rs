#[derive(Clone, Copy, kernsmith::Element)]
#[repr(C)]
struct Tagged(u8, f32);

fn main() {}
