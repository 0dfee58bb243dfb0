use kernsmith::{device, kernel};

#[kernel]
fn escape_time(re: f32, im: f32) -> u32 {
    let (mut x, mut y) = (0.0, 0.0);
    for step in 0..256 {
        if x * x + y * y > 4.0 {
            return step;
        }
        (x, y) = (x * x - y * y + re, 2.0 * x * y + im);
    }
    256
}

#[device]
fn next(state: &mut u32) -> u32 {
    *state = *state * 1664525 + 1013904223;
    *state
}

#[kernel]
fn in_order(mut seed: u32) -> u32 {
    let found = 'search: loop {
        for _ in 0..seed {
            match seed + next(&mut seed) {
                0 | 1 => continue 'search,
                n @ 2..100 if n % 2 == 0 => break 'search n,
                _ => {}
            }
        }
    };
    found.checked_sub(4).unwrap_or(0)
}
