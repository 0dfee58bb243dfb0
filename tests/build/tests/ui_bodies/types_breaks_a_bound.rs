use kernsmith::kernel;

#[kernel(types(T = [f32, i32]))]
fn f<T: kernsmith::Float>(x: T) -> T {
    x.sqrt()
}

fn main() {}
