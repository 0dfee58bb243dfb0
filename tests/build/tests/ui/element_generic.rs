#[derive(Clone, Copy, kernsmith::Element)]
#[repr(C)]
struct Pair<T>(T, T);

fn main() {}
