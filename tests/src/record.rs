//! Writes down calls, so that the scripts in `scripts/agreement/` can replay them in Python.

use std::any::type_name;
use std::fmt::Debug;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{env, fs};

use kernsmith::{Array, Element};
use serde_json::{Value, json};

/// An array or a scalar.
pub trait Argument {
    /// Its type, its shape if it is an array, and its values as `Debug` prints them.
    fn describe(&self) -> Value;
}

impl<T: Element + Debug> Argument for Array<T> {
    fn describe(&self) -> Value {
        let values = format!("{:?}", self.to_vec().unwrap());
        json!({ "type": type_name::<T>(), "shape": self.shape(), "values": values })
    }
}

macro_rules! scalars {
    ($($ty:ty),*) => {$(
        impl Argument for $ty {
            fn describe(&self) -> Value {
                json!({ "type": stringify!($ty), "values": format!("[{self:?}]") })
            }
        }
    )*};
}
scalars!(i32, u32, f32, f64);

/// Saves `call` in the folder that `KERNSMITH_RECORD` names, if that is set.
pub fn save(call: &Value) {
    static CALLS: AtomicUsize = AtomicUsize::new(0);
    if let Some(folder) = env::var_os("KERNSMITH_RECORD") {
        let name = format!("{}.json", CALLS.fetch_add(1, Ordering::Relaxed));
        fs::write(Path::new(&folder).join(name), call.to_string()).unwrap();
    }
}
