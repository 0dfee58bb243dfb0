#[kernsmith::elementwise("A a, B b, C c -> D d", "", types(A = ints, B = ints, C = ints, D = ints))]
fn mix();

fn main() {}
