use crate::language::*;

#[derive(Clone, Copy, PartialEq)]
pub enum FpCategory {
    Nan,
    Infinite,
    Zero,
    Subnormal,
    Normal,
}

macro_rules! wrappers {
    ($($Wrapper:ident { $($Op:ident $op:ident $Assign:ident $assign:ident $plain:ident;)* })*) => {$(
        #[derive(Clone, Copy, Default, PartialEq, PartialOrd, Ord)]
        pub struct $Wrapper<T>(pub T);

        impl<T> Operand for $Wrapper<T> {}

        $(
            impl<T: Integer> $Op for $Wrapper<T> {
                type Output = Self;
                fn $op(self, other: Self) -> Self { $Wrapper(self.0.$plain(other.0)) }
            }

            impl<T: Integer> $Assign<T> for $Wrapper<T> {
                fn $assign(&mut self, other: T) { self.0 = self.0.$plain(other) }
            }
        )*

        impl<T: Integer> Not for $Wrapper<T> {
            type Output = Self;
            fn not(self) -> Self { $Wrapper(!self.0) }
        }

        impl<T: Integer> Sum for $Wrapper<T> {
            fn sum<I: Iterator<Item = Self>>(items: I) -> Self { items.fold($Wrapper(0 as T), |a, b| a + b) }
        }

        impl<T: Integer> Product for $Wrapper<T> {
            fn product<I: Iterator<Item = Self>>(items: I) -> Self { items.fold($Wrapper(1 as T), |a, b| a * b) }
        }
    )*};
}
wrappers! {
    Wrapping {
        Add add AddAssign add_assign wrapping_add;
        Sub sub SubAssign sub_assign wrapping_sub;
        Mul mul MulAssign mul_assign wrapping_mul;
        Div div DivAssign div_assign wrapping_div;
        Rem rem RemAssign rem_assign wrapping_rem;
        BitAnd bitand BitAndAssign bitand_assign bitand;
        BitOr bitor BitOrAssign bitor_assign bitor;
        BitXor bitxor BitXorAssign bitxor_assign bitxor;
    }
    Saturating {
        Add add AddAssign add_assign saturating_add;
        Sub sub SubAssign sub_assign saturating_sub;
        Mul mul MulAssign mul_assign saturating_mul;
        Div div DivAssign div_assign saturating_div;
        Rem rem RemAssign rem_assign rem;
        BitAnd bitand BitAndAssign bitand_assign bitand;
        BitOr bitor BitOrAssign bitor_assign bitor;
        BitXor bitxor BitXorAssign bitxor_assign bitxor;
    }
}

impl<T: Integer> Shl<usize> for Wrapping<T> {
    type Output = Self;
    fn shl(self, n: usize) -> Self { Wrapping(self.0 << n) }
}

impl<T: Integer> Shr<usize> for Wrapping<T> {
    type Output = Self;
    fn shr(self, n: usize) -> Self { Wrapping(self.0 >> n) }
}

impl<T: Integer> Neg for Wrapping<T> {
    type Output = Self;
    fn neg(self) -> Self { Wrapping(-self.0) }
}

impl<T: Signed> Neg for Saturating<T> {
    type Output = Self;
    fn neg(self) -> Self { Saturating(self.0.saturating_neg()) }
}
