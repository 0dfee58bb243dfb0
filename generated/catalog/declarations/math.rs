use kernsmith::elementwise;

/// The square root.
#[elementwise("T x -> T y", "y = sqrt(x)", types(T = [$inexact]))]
pub fn sqrt();

/// e to the power `x`.
#[elementwise("T x -> T y", "y = exp(x)", types(T = [$inexact]))]
pub fn exp();

/// `exp(x) - 1`, accurate near zero.
#[elementwise("T x -> T y", "y = expm1(x)", types(T = [$inexact]))]
pub fn expm1();

/// The natural logarithm.
#[elementwise("T x -> T y", "y = log(x)", types(T = [$inexact]))]
pub fn log();

/// `log(1 + x)`, accurate near zero.
#[elementwise("T x -> T y", "y = log1p(x)", types(T = [$inexact]))]
pub fn log1p();

/// The logarithm to base 2.
#[elementwise("T x -> T y", "y = log2(x)", types(T = [$inexact]))]
pub fn log2();

/// The logarithm to base 10.
#[elementwise("T x -> T y", "y = log10(x)", types(T = [$inexact]))]
pub fn log10();

/// The sine of `x` radians.
#[elementwise("T x -> T y", "y = sin(x)", types(T = [$inexact]))]
pub fn sin();

/// The cosine of `x` radians.
#[elementwise("T x -> T y", "y = cos(x)", types(T = [$inexact]))]
pub fn cos();

/// The tangent of `x` radians.
#[elementwise("T x -> T y", "y = tan(x)", types(T = [$inexact]))]
pub fn tan();

/// The inverse sine, in radians.
#[elementwise("T x -> T y", "y = asin(x)", types(T = [$inexact]))]
pub fn arcsin();

/// The inverse cosine, in radians.
#[elementwise("T x -> T y", "y = acos(x)", types(T = [$inexact]))]
pub fn arccos();

/// The inverse tangent, in radians.
#[elementwise("T x -> T y", "y = atan(x)", types(T = [$inexact]))]
pub fn arctan();

/// The hyperbolic tangent.
#[elementwise("T x -> T y", "y = tanh(x)", types(T = [$inexact]))]
pub fn tanh();

/// The error function.
#[elementwise("T x -> T y", "y = erf(x)", types(T = [$floats]))]
pub fn erf();

/// `x` rounded down.
#[elementwise("T x -> T y", "y = floor(x)", types(T = [$floats]))]
pub fn floor();

/// `x` rounded up.
#[elementwise("T x -> T y", "y = ceil(x)", types(T = [$floats]))]
pub fn ceil();

/// `x` rounded to the nearest whole number, with ties to the even one.
#[elementwise("T x -> T y", "y = rint(x)", types(T = [$floats]))]
pub fn rint();

/// `x` to the power `y`. For real numbers it is exact wherever the result can be represented.
///
/// An integer to a negative power is rounded toward zero. Zero to a negative power is then zero.
#[elementwise("T x, T y -> T z", "z = ks::numeric::power(x, y)", types(T = [$numbers]))]
pub fn power();

/// The angle of the point (`x`, `y`), from -π to π. `y` comes first.
#[elementwise("T y, T x -> T z", "z = atan2(y, x)", types(T = [$floats]))]
pub fn arctan2();

/// `sqrt(x * x + y * y)`, without overflow on the way.
#[elementwise("T x, T y -> T z", "z = ks::numeric::length(+x, +y)", types(T = [$floats]))]
pub fn hypot();
