#[kernsmith::elementwise("raw i32 table, i32 k -> i32 y", "y = table[k]")]
unsafe fn look_up();

fn call(table: &kernsmith::Array<i32>) {
    let _ = look_up(table, 0);
}

fn main() {}
