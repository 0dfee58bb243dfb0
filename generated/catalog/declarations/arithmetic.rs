use kernsmith::elementwise;

/// `x + y`. Integers wrap, here and throughout.
#[elementwise("T x, T y -> T z", "z = W(x) + W(y)", types(T = [$numbers]),
    preamble = "using W = ks::numeric::Wrapping<T>;")]
pub fn add();

/// `x - y`.
#[elementwise("T x, T y -> T z", "z = W(x) - W(y)", types(T = [$numbers]),
    preamble = "using W = ks::numeric::Wrapping<T>;")]
pub fn subtract();

/// `x * y`.
#[elementwise("T x, T y -> T z", "z = W(x) * W(y)", types(T = [$numbers]),
    preamble = "using W = ks::numeric::Wrapping<T>;")]
pub fn multiply();

/// `x / y`. Integers give `f64`.
#[elementwise("T x, T y -> U z", "z = U(x) / U(y)", types((T, U) = [$quotients]))]
pub fn divide();

/// `x / y` rounded down. An integer divided by zero is zero.
#[elementwise("T x, T y -> T z", "
    if constexpr (std::is_integral_v<T>) {
        z = _floor_divide(x, y);
    } else {
        // Rounding `x / y` first could cross a whole number, as it does for 1 and 0.1.
        const auto rest = fmod(x, y);
        const auto whole = rint((x - rest) / y) - (rest != 0 && (rest < 0) != (y < 0));
        z = y == 0 ? x / y : whole == 0 ? copysign(whole, x / y) : whole;
    }", types(T = [$reals]))]
pub fn floor_divide();

/// What [`floor_divide()`] leaves, which has the sign of `y`. An integer modulo zero is zero.
#[elementwise("T x, T y -> T z", "
    if constexpr (std::is_integral_v<T>) {
        using W = ks::numeric::Wrapping<T>;
        z = y == 0 ? 0 : W(x) - W(y) * W(_floor_divide(x, y));
    } else {
        const auto rest = fmod(x, y);
        z = rest == 0 ? copysign(rest, y) : (rest < 0) != (y < 0) ? rest + y : rest;
    }", types(T = [$reals]))]
pub fn remainder();

/// `-x`.
#[elementwise("T x -> T y", "y = -ks::numeric::Wrapping<T>(x)", types(T = [$numbers]))]
pub fn negative();

/// The magnitude of `x`. That of the least integer wraps, to itself.
#[elementwise("T x -> U y", "y = ks::numeric::magnitude<T>(x)", types((T, U) = [$magnitudes]))]
pub fn abs();

/// -1, 0 or 1 by the sign of `x`, and NaN for NaN.
#[elementwise("T x -> T y", "y = x != x ? x : T((x > 0) - (x < 0))", types(T = [$reals]))]
pub fn sign();

/// `x * x`.
#[elementwise("T x -> T y", "y = W(x) * W(x)", types(T = [$numbers]),
    preamble = "using W = ks::numeric::Wrapping<T>;")]
pub fn square();

/// The lesser of `x` and `y`, or NaN if either is.
#[elementwise("T x, T y -> T z", "z = x < y || x != x ? x : y", types(T = [$reals]))]
pub fn minimum();

/// The greater of `x` and `y`, or NaN if either is.
#[elementwise("T x, T y -> T z", "z = x > y || x != x ? x : y", types(T = [$reals]))]
pub fn maximum();

/// `minimum(maximum(x, low), high)`.
#[elementwise("T x, T low, T high -> T y", "
    const T raised = x > low || x != x ? x : low;
    y = raised < high || raised != raised ? raised : high", types(T = [$reals]))]
pub fn clip();

/// `x` as another type, which the caller names: `cast::<_, f64>(&x)`.
///
/// Numbers convert as with `as`: a float becomes an integer by rounding toward zero and
/// saturating, and NaN becomes zero. Anything but zero is `true`.
#[elementwise("T x -> U y", "
    if constexpr (std::is_integral_v<U> && !std::is_same_v<U, bool> && !std::is_integral_v<T>) {
        using Range = std::numeric_limits<U>;
        y = x != x ? 0 : x <= Range::min() ? Range::min() : x >= Range::max() ? Range::max() : U(x);
    } else {
        y = U(x);
    }", types((T, U) = [$casts]))]
pub fn cast();
