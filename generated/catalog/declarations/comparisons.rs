use kernsmith::elementwise;

/// `x == y`.
#[elementwise("T x, T y -> bool z", "z = x == y", types(T = [$elements]))]
pub fn equal();

/// `x != y`.
#[elementwise("T x, T y -> bool z", "z = x != y", types(T = [$elements]))]
pub fn not_equal();

/// `x < y`.
#[elementwise("T x, T y -> bool z", "z = x < y", types(T = [$reals]))]
pub fn less();

/// `x <= y`.
#[elementwise("T x, T y -> bool z", "z = x <= y", types(T = [$reals]))]
pub fn less_equal();

/// `x > y`.
#[elementwise("T x, T y -> bool z", "z = x > y", types(T = [$reals]))]
pub fn greater();

/// `x >= y`.
#[elementwise("T x, T y -> bool z", "z = x >= y", types(T = [$reals]))]
pub fn greater_equal();

/// `x && y`.
#[elementwise("bool x, bool y -> bool z", "z = x && y")]
pub fn logical_and();

/// `x || y`.
#[elementwise("bool x, bool y -> bool z", "z = x || y")]
pub fn logical_or();

/// `!x`.
#[elementwise("bool x -> bool y", "y = !x")]
pub fn logical_not();

/// Whether `x` is NaN.
#[elementwise("T x -> bool y", "y = isnan(x)", types(T = [$inexact]))]
pub fn isnan();

/// Whether `x` is infinite.
#[elementwise("T x -> bool y", "y = isinf(x)", types(T = [$inexact]))]
pub fn isinf();

/// Whether `x` is neither NaN nor infinite.
#[elementwise("T x -> bool y", "y = isfinite(x)", types(T = [$inexact]))]
pub fn isfinite();

/// `x` where `condition` holds and `y` elsewhere: NumPy's `where`.
#[elementwise("bool condition, T x, T y -> T z", "z = condition ? x : y", types(T = [$elements]))]
pub fn select();
