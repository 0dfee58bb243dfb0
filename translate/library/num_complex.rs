//! The formulas are those that `num_complex` documents, so that results agree with `body`'s.

use crate::language::*;

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Complex<T> {
    pub re: T,
    pub im: T,
}

pub type Complex32 = Complex<f32>;
pub type Complex64 = Complex<f64>;

pub fn c32<T: Into<f32>>(re: T, im: T) -> Complex32 { Complex::new(re.into(), im.into()) }
pub fn c64<T: Into<f64>>(re: T, im: T) -> Complex64 { Complex::new(re.into(), im.into()) }

impl<T> Complex<T> {
    pub fn new(re: T, im: T) -> Self { Self { re, im } }
}

impl<T: Arithmetic> Complex<T> {
    pub const ZERO: Self = Self::new(0 as T, 0 as T);
    pub const ONE: Self = Self::new(1 as T, 0 as T);
    pub const I: Self = Self::new(0 as T, 1 as T);

    pub fn i() -> Self { Self::I }
    pub fn norm_sqr(&self) -> T { self.re * self.re + self.im * self.im }
    pub fn scale(&self, factor: T) -> Self { *self * factor }
    pub fn unscale(&self, divisor: T) -> Self { *self / divisor }
    pub fn conj(&self) -> Self { Self::new(self.re, -self.im) }
    pub fn inv(&self) -> Self { self.conj() / self.norm_sqr() }
    pub fn powi(&self, exponent: i32) -> Self { if exponent < 0 { self.inv() } else { *self }.powu(exponent.unsigned_abs()) }

    pub fn powu(&self, mut exponent: u32) -> Self {
        let (mut square, mut power) = (*self, None::<Self>);
        while exponent != 0 {
            if exponent & 1 == 1 {
                power = Some(power.map_or(square, |power| power * square));
            }
            square = square * square;
            exponent >>= 1;
        }
        power.unwrap_or(Self::ONE)
    }
}

impl<T: Real> Complex<T> {
    const TWO: Self = Self::new(2.0, 0.0);

    pub fn l1_norm(&self) -> T { self.re.abs() + self.im.abs() }
    pub fn norm(self) -> T { self.re.hypot(self.im) }
    pub fn arg(self) -> T { self.im.atan2(self.re) }
    pub fn cis(phase: T) -> Self { Self::new(phase.cos(), phase.sin()) }
    pub fn to_polar(self) -> (T, T) { (self.norm(), self.arg()) }
    pub fn from_polar(radius: T, angle: T) -> Self { radius * Self::cis(angle) }
    pub fn is_nan(self) -> bool { self.re.is_nan() || self.im.is_nan() }
    pub fn is_infinite(self) -> bool { !self.is_nan() && !self.is_finite() }
    pub fn is_finite(self) -> bool { self.re.is_finite() && self.im.is_finite() }
    pub fn is_normal(self) -> bool { self.re.is_normal() && self.im.is_normal() }
    pub fn finv(self) -> Self { self.conj() / self.norm() / self.norm() }
    pub fn fdiv(self, other: Self) -> Self { self * other.finv() }

    pub fn exp(self) -> Self {
        match (self.re, self.im) {
            (re, im) if re == T::NEG_INFINITY && !im.is_finite() => Self::ZERO,
            (re, im) if re == T::INFINITY && !im.is_finite() => Self::new(re, T::NAN),
            (re, im) if im == 0.0 && !(re < T::INFINITY) => self,
            (re, im) => Self::from_polar(re.exp(), im),
        }
    }

    pub fn exp2(self) -> Self { Self::from_polar(self.re.exp2(), self.im * ::std::f64::consts::LN_2 as T) }
    pub fn expf(self, base: T) -> Self { Self::from_polar(base.powf(self.re), self.im * base.ln()) }
    pub fn ln(self) -> Self { Self::new(self.norm().ln(), self.arg()) }
    pub fn log(self, base: T) -> Self { self.ln() / base.ln() }
    pub fn log2(self) -> Self { self.ln() / ::std::f64::consts::LN_2 as T }
    pub fn log10(self) -> Self { self.ln() / ::std::f64::consts::LN_10 as T }

    pub fn powf(self, exponent: T) -> Self {
        if exponent == 0.0 { Self::ONE } else { Self::from_polar(self.norm().powf(exponent), self.arg() * exponent) }
    }

    pub fn powc(self, exponent: Self) -> Self { if exponent == Self::ZERO { Self::ONE } else { (exponent * self.ln()).exp() } }

    /// Exact on the axes.
    pub fn sqrt(self) -> Self {
        let (re, im): (T, T) = match (self.re == 0.0, self.im == 0.0) {
            (_, true) if self.re.is_sign_positive() => (self.re.sqrt(), 0.0),
            (_, true) => (0.0, (-self.re).sqrt()),
            (true, _) => ((self.im.abs() / 2.0).sqrt(), (self.im.abs() / 2.0).sqrt()),
            _ => return Self::from_polar(self.norm().sqrt(), self.arg() / 2.0),
        };
        Self::new(re, im.copysign(self.im))
    }

    pub fn cbrt(self) -> Self {
        let (root, half) = ((3.0 as T).sqrt(), self.l1_norm().cbrt() / 2.0);
        let (re, im): (T, T) = match (self.re == 0.0, self.im == 0.0) {
            (_, true) if self.re.is_sign_positive() => (self.re.cbrt(), 0.0),
            (_, true) => (half, root * half),
            (true, _) => (root * half, half),
            _ => return Self::from_polar(self.norm().cbrt(), self.arg() / 3.0),
        };
        Self::new(re, im.copysign(self.im))
    }

    pub fn sin(self) -> Self { Self::new(self.re.sin() * self.im.cosh(), self.re.cos() * self.im.sinh()) }
    pub fn cos(self) -> Self { Self::new(self.re.cos() * self.im.cosh(), -self.re.sin() * self.im.sinh()) }
    pub fn sinh(self) -> Self { Self::new(self.re.sinh() * self.im.cos(), self.re.cosh() * self.im.sin()) }
    pub fn cosh(self) -> Self { Self::new(self.re.cosh() * self.im.cos(), self.re.sinh() * self.im.sin()) }

    pub fn tan(self) -> Self {
        let Self { re, im } = self + self;
        Self::new(re.sin(), im.sinh()) / (re.cos() + im.cosh())
    }

    pub fn tanh(self) -> Self {
        let Self { re, im } = self + self;
        Self::new(re.sinh(), im.sin()) / (re.cosh() + im.cos())
    }

    pub fn asin(self) -> Self { -Self::I * ((Self::ONE - self * self).sqrt() + Self::I * self).ln() }
    pub fn acos(self) -> Self { -Self::I * (Self::I * (Self::ONE - self * self).sqrt() + self).ln() }
    pub fn asinh(self) -> Self { (self + (Self::ONE + self * self).sqrt()).ln() }

    pub fn acosh(self) -> Self {
        Self::TWO * (((self + Self::ONE) / Self::TWO).sqrt() + ((self - Self::ONE) / Self::TWO).sqrt()).ln()
    }

    pub fn atan(self) -> Self {
        if self.re == 0.0 && self.im.abs() == 1.0 {
            return Self::new(0.0, T::INFINITY * self.im);
        }
        ((Self::ONE + Self::I * self).ln() - (Self::ONE - Self::I * self).ln()) / (Self::TWO * Self::I)
    }

    pub fn atanh(self) -> Self {
        if self.im == 0.0 && self.re.abs() == 1.0 {
            return Self::new(T::INFINITY * self.re, 0.0);
        }
        ((Self::ONE + self).ln() - (Self::ONE - self).ln()) / Self::TWO
    }
}

impl<T> Operand for Complex<T> {}

impl<T: Arithmetic> From<T> for Complex<T> {
    fn from(re: T) -> Self { Self::new(re, 0 as T) }
}

impl<T: Arithmetic> Neg for Complex<T> {
    type Output = Self;
    fn neg(self) -> Self { Self::new(-self.re, -self.im) }
}

impl<T: Arithmetic> Sum for Complex<T> {
    fn sum<I: Iterator<Item = Self>>(items: I) -> Self { items.fold(Self::ZERO, |a, b| a + b) }
}

impl<T: Arithmetic> Product for Complex<T> {
    fn product<I: Iterator<Item = Self>>(items: I) -> Self { items.fold(Self::ONE, |a, b| a * b) }
}

macro_rules! operators {
    ($($Op:ident $op:ident, |$a:ident: $A:ty, $b:ident: $B:ty| $re:expr, $im:expr;)*) => {$(
        impl<T: Arithmetic> $Op<$B> for $A {
            type Output = Complex<T>;

            fn $op(self, $b: $B) -> Complex<T> {
                let $a = self;
                Complex { re: $re, im: $im }
            }
        }
    )*};
}
operators! {
    Add add, |a: Complex<T>, b: Complex<T>| a.re + b.re, a.im + b.im;
    Sub sub, |a: Complex<T>, b: Complex<T>| a.re - b.re, a.im - b.im;
    Mul mul, |a: Complex<T>, b: Complex<T>| a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re;
    Div div, |a: Complex<T>, b: Complex<T>| (a.re * b.re + a.im * b.im) / b.norm_sqr(), (a.im * b.re - a.re * b.im) / b.norm_sqr();
    Add add, |a: Complex<T>, b: T| a.re + b, a.im;
    Sub sub, |a: Complex<T>, b: T| a.re - b, a.im;
    Mul mul, |a: Complex<T>, b: T| a.re * b, a.im * b;
    Div div, |a: Complex<T>, b: T| a.re / b, a.im / b;
    Add add, |a: T, b: Complex<T>| a + b.re, b.im;
    Sub sub, |a: T, b: Complex<T>| a - b.re, 0 as T - b.im;
    Mul mul, |a: T, b: Complex<T>| a * b.re, a * b.im;
    Div div, |a: T, b: Complex<T>| a * b.re / b.norm_sqr(), 0 as T - a * b.im / b.norm_sqr();
}
