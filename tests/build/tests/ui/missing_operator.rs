kernsmith::scan! {
    fn running_sum("T x -> T y", identity = "0");
}

fn main() {}
