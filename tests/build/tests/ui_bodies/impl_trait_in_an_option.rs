use kernsmith::device;

#[device]
fn scaling(by: f32) -> Option<impl Fn(f32) -> f32> {
    Some(move |x| x * by)
}

fn main() {}
