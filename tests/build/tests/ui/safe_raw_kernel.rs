kernsmith::raw_kernel! {
    source = "__global__ void nothing() {}";
    fn nothing();
}

fn main() {}
