kernsmith::reduction! {
    fn sum("T x -> T y", reduce = "a + b", idenity = "0");
}

fn main() {}
