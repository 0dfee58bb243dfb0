//! The macros, with their documentation.

/// Makes a kernel of a Rust function, which then runs once for each element.
///
/// ```
/// use kernsmith::{Array, InPlace, kernel};
///
/// #[kernel]
/// fn saxpy(a: f32, x: f32, y: f32) -> f32 {
///     a * x + y
/// }
///
/// let x = Array::from_slice(&[1.0, 2.0, 3.0], [3])?;
/// let mut y = saxpy(2.0, &x, 1.0)?;
/// saxpy::into(-1.0, &x, InPlace, &mut y)?;
/// assert_eq!(y.to_vec()?, [2.0, 3.0, 4.0]);
/// assert_eq!(saxpy::body(2.0, 3.0, 1.0), 7.0);
/// # Ok::<(), kernsmith::Error>(())
/// ```
///
/// | Parameter | The body sees | The caller passes |
/// |---|---|---|
/// | `T` | one element | an array, a view or a value; for `usize` and `isize`, a value |
/// | `&mut T` | one element of an output, to read and write | an output |
/// | `&[T]` | a whole array, in C order | an array or view |
/// | `&`[`Raw<T, N>`](crate::Raw) | a whole array, by coordinates | an array or view of rank `N` |
/// | `&`[`Scatter<T>`](crate::Scatter) | a whole output, to update atomically | an output |
/// | `&`[`Lane<T>`](crate::Lane) | all the elements along some axes | an array, a view or a value; `axes` follows the arguments |
/// | [`Position`](crate::Position) | its place in the loop | nothing |
///
/// | Form | Meaning |
/// |---|---|
/// | `f(args…)` | Allocates what the function returns: nothing, an element, or a tuple of them. |
/// | `f::into(args…, outputs…)` | Writes that into existing arrays. |
/// | `f::over(shape, args…)` | As `f`, with the loop's shape given. |
/// | `f::body(…)` | The plain function: for tests, and for other kernels to call. |
/// | `f::explain(args…)`, `f::preload()` | Says how the call would run; loads the kernel now. |
///
/// A function that returns an `Option` of those is a filter: `f` waits, and gives the `Some`s in C
/// order. Its `into` never waits, and takes a 0-d `Array<i64>` last, for their count.
///
/// | Key | Meaning |
/// |---|---|
/// | `types(T = [f32, i32], (S, U) = [(u8, f32)])` | The types to compile; by default all `f32`, and all `f64`. |
/// | `strict` | No multiply is fused with an add, so `+ - * /` and `sqrt` give `body`'s bits. |
/// | `tf32` | Tensor cores may round the `f32` factors of its `dot`. |
/// | `fast_math` | Allows the GPU's approximations, and flushing subnormals to zero. |
///
/// A body means what it does in a release build. It may use constants, whatever is marked
/// [`device`], and the numeric parts of `std`, `half` and `num_complex`. A panic ends its element,
/// and surfaces as [`Error::KernelPanicked`](crate::Error::KernelPanicked) when the results are read.
#[doc(inline)]
pub use kernsmith_macros::kernel;

/// Marks a function, struct, enum, trait or `impl` that [`kernel`]s may use, from any module or
/// crate. It stays an ordinary item.
///
/// ```
/// use kernsmith::{Array, Float, device, kernel};
///
/// #[device]
/// fn sigmoid<T: Float>(x: T) -> T {
///     T::ONE / (T::ONE + (-x).exp())
/// }
///
/// #[kernel]
/// fn silu(x: f32) -> f32 {
///     x * sigmoid(x)
/// }
///
/// assert_eq!(sigmoid(0.0), 0.5);
/// assert_eq!(silu(&Array::from_slice(&[0.0, 100.0], [2])?)?.to_vec()?, [0.0, 100.0]);
/// # Ok::<(), kernsmith::Error>(())
/// ```
///
/// Constants, type aliases and [`Element`](macro@crate::Element) structs need no mark.
#[doc(inline)]
pub use kernsmith_macros::device;

/// Declares a kernel that runs a C++ body once for each element, as CuPy's `ElementwiseKernel` does.
///
/// ```
/// use kernsmith::{Array, elementwise};
///
/// #[elementwise("T x, T y -> T z", "z = (x - y) * (x - y)")]
/// fn squared_diff();
///
/// let x = Array::from_slice(&[1.0f32, 2.0, 3.0], [3])?;
/// let mut z = squared_diff(&x, 2.0)?;
/// assert_eq!(z.to_vec()?, [1.0, 0.0, 1.0]);
/// squared_diff::into(&x, 0.0, &mut z)?;
/// assert_eq!(z.to_vec()?, [1.0, 4.0, 9.0]);
/// # Ok::<(), kernsmith::Error>(())
/// ```
///
/// The signature is `[raw | scalar] TYPE name, … -> [raw] TYPE name, …`. A one-letter type is a
/// placeholder, and becomes a generic parameter.
///
/// | Key | Meaning |
/// |---|---|
/// | `types(T = [f32, i32], (S, U) = [(u8, f32)])` | The types to compile; by default all `f32`, and all `f64`. |
/// | `preamble = "…"` | C++ that precedes the kernel. |
/// | `loop_prep = "…"` | C++ that runs before a thread's first element. |
/// | `options = ["…"]` | Flags for nvcc. `-D`, `-U` and `-I` hold on the host too. |
///
/// | Form | Meaning |
/// |---|---|
/// | `f(inputs…)` | Allocates the outputs; several come back as a tuple. |
/// | `f::into(inputs…, outputs…)` | Writes into existing outputs. |
/// | `f::over(shape, inputs…, outputs…)` | Names the loop shape, like CuPy's `size=`. |
/// | `f::explain(inputs…)` | Says how the call would run. |
/// | `f::preload()` | Loads the kernel now. |
///
/// Subscripts of `raw` arrays are checked, unless the kernel is declared `unsafe fn`.
#[doc(inline)]
pub use kernsmith_macros::elementwise;

/// Declares kernels that combine elements along axes, as CuPy's `ReductionKernel` does.
///
/// ```
/// use kernsmith::{Array, reduction};
///
/// reduction! {
///     fn norm("T x -> T y", map = "x * x", reduce = "a + b", post = "y = sqrt(a)", identity = "0");
/// }
///
/// let x = Array::from_slice(&[3.0f32, 4.0, 5.0, 12.0], [2, 2])?;
/// assert_eq!(norm(&x, 1)?.to_vec()?, [5.0, 13.0]);
/// # Ok::<(), kernsmith::Error>(())
/// ```
///
/// | Key | Meaning |
/// |---|---|
/// | `map` | Makes an accumulator of the inputs' elements; by default the only input. |
/// | `reduce` | Combines `a` and `b`. It must be associative, and commutative unless `ordered`. |
/// | `post` | Makes the outputs of `a`; by default assigns it to the only output. |
/// | `identity` | The operator's identity. Without one, an empty extent is an error. |
/// | `reduce_type` | The accumulator's type; by default the first output's, or `float` for halves. |
/// | `ordered` | A flag: operands are combined in order. |
/// | `tf32` | A flag: tensor cores may round the `f32` factors of a sum of products. |
/// | `types`, `preamble`, `options` | As for [`elementwise`](macro@elementwise). |
///
/// The forms are `f(inputs…, axes)`, `f::into(inputs…, axes, outputs…)`,
/// `f::explain(inputs…, axes)` and `f::preload()`.
#[doc(inline)]
pub use kernsmith_macros::reduction;

/// Declares kernels that keep every prefix along an axis. The keys are those of [`reduction!`].
///
/// ```
/// use kernsmith::{Array, scan};
///
/// scan! {
///     fn running_sum("int32 x -> int32 y", reduce = "a + b", identity = "0");
/// }
///
/// let x = Array::from_slice(&[1, 2, 3], [3])?;
/// assert_eq!(running_sum(&x, 0)?.to_vec()?, [1, 3, 6]);
/// assert_eq!(running_sum::exclusive(&x, 0)?.to_vec()?, [0, 1, 3]);
/// # Ok::<(), kernsmith::Error>(())
/// ```
///
/// The forms are `f(inputs…, axis)`, `f::exclusive`, `f::into(inputs…, axis, outputs…)`,
/// `f::exclusive_into` and `f::preload()`.
#[doc(inline)]
pub use kernsmith_macros::scan;

/// Declares kernels that reduce each run between consecutive offsets. The keys are those of
/// [`reduction!`].
///
/// ```
/// use kernsmith::{Array, segmented_reduction};
///
/// segmented_reduction! {
///     fn totals("int32 x -> int32 y", reduce = "a + b", identity = "0");
/// }
///
/// let x = Array::from_slice(&[1, 2, 3, 4], [4])?;
/// let offsets = Array::from_slice(&[0i32, 1, 1, 4], [4])?;
/// assert_eq!(totals(&x, &offsets)?.to_vec()?, [1, 0, 9]);
/// # Ok::<(), kernsmith::Error>(())
/// ```
///
/// The forms are `f(inputs…, offsets)`, `f::into(inputs…, offsets, outputs…)` and `f::preload()`.
#[doc(inline)]
pub use kernsmith_macros::segmented_reduction;

/// Declares hand-written `__global__` functions, as CuPy's `RawKernel` and `RawModule` do.
///
/// ```
/// use kernsmith::{Array, Launch, raw_kernel};
///
/// raw_kernel! {
///     source = r#"
///         template <class T>
///         __global__ void scale(T* x, T factor, int n) {
///             int i = blockIdx.x * blockDim.x + threadIdx.x;
///             if (i < n) x[i] *= factor;
///         }
///     "#;
///     unsafe fn scale<T>(x: *mut T, factor: T, n: i32, types(T = [f32, i32]));
/// }
///
/// let mut x = Array::from_slice(&[1, 2, 3], [3])?;
/// if x.device().is_cuda() {
///     // SAFETY: the kernel touches `x[..n]`, and `n` is the length of `x`.
///     unsafe { scale(Launch::new(1, 32), &mut x, 10, 3)? };
///     assert_eq!(x.to_vec()?, [10, 20, 30]);
/// }
/// # Ok::<(), kernsmith::Error>(())
/// ```
///
/// A block begins with `source = "…";` or `file = "src/name.cu";`, and may have `options = […];`.
/// It is compiled once, however many functions it declares. A function takes the keys `types`, and
/// `name = "space::kernel<T, 4>"` where C++ calls it something else.
///
/// | Declared | Takes | In C++ |
/// |---|---|---|
/// | `T` | a value | `T` |
/// | `*const T` | `&Array<T>` or a `View` | `const T*` |
/// | `*mut T` | `&mut Array<T>` or a `ViewMut` | `T*` |
/// | `Option<*const T>`, `Option<*mut T>` | an optional `View` or `ViewMut` | null for `None` |
///
/// The parameters are checked against those in C++ when the kernel is compiled. Arrays must be
/// C-contiguous. The call is queued on the current stream, ordered like any other; on the host
/// device it is an error.
///
/// # Safety
///
/// With this launch and these arguments, the kernel reads only the arrays that it is given, and
/// writes only those declared `*mut`.
#[doc(inline)]
pub use kernsmith_macros::raw_kernel;

/// Makes a `#[repr(C)]` struct an element, for arrays and scalars.
///
/// ```
/// use kernsmith::{Array, Element, elementwise};
///
/// #[derive(Clone, Copy, Element)]
/// #[repr(C)]
/// struct Point {
///     x: f32,
///     y: f32,
/// }
///
/// #[elementwise("Point p -> f32 r", "r = hypot(p.x, p.y)", preamble = "struct Point { float x, y; };")]
/// fn radius();
///
/// let points = Array::from_slice(&[Point { x: 3.0, y: 4.0 }], [1])?;
/// assert_eq!(radius(&points)?.to_vec()?, [5.0]);
/// # Ok::<(), kernsmith::Error>(())
/// ```
///
/// The fields are elements other than `bool`, or arrays of them, with no padding between. A kernel's
/// C++ defines the struct of the same name; a difference in size, alignment or a field's offset is a
/// compile error.
#[doc(inline)]
pub use kernsmith_macros::Element;
