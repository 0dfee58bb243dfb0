use kernsmith::kernel;

static CALLS: std::sync::atomic::AtomicI32 = std::sync::atomic::AtomicI32::new(0);

#[kernel]
fn f(x: i32) -> i32 {
    x + CALLS.load(std::sync::atomic::Ordering::Relaxed)
}

fn main() {}
