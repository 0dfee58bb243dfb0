use kernsmith::kernel;

#[kernel(types(U = [f32]))]
fn f<T: kernsmith::Float>(x: T) -> T {
    x
}

fn main() {}
