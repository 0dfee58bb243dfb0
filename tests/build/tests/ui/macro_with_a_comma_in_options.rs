#[kernsmith::elementwise("f32 x -> f32 y", "y = F(x, 1)", options = ["-O3", "-DF(p,q)=p"])]
fn first();

#[kernsmith::elementwise("f32 x -> f32 y", "y = x")]
fn innocent();

fn main() {}
