use crate::language::{Arithmetic, Bits, Integer, Operand};

pub use super::range::{Range, RangeFrom, RangeFull, RangeInclusive, RangeTo, RangeToInclusive};
// rustc has told the three apart already.
pub use self::{FnOnce as Fn, FnOnce as FnMut};

#[builtin]
pub trait FnOnce<Args> {
    type Output;
}

pub trait Index<I> {
    type Output;
    fn index(&self, index: I) -> &Self::Output;
}

pub trait IndexMut<I>: Index<I> {
    fn index_mut(&mut self, index: I) -> &mut Self::Output;
}

macro_rules! unary {
    ($($Op:ident $op:ident $symbol:tt $Family:ident;)*) => {$(
        pub trait $Op {
            type Output;
            fn $op(self) -> Self::Output;
        }

        impl<T: $Family> $Op for T {
            type Output = T;
            fn $op(self) -> T { $symbol self }
        }

        impl<T: Operand + $Op<Output = T>> $Op for &T {
            type Output = T;
            fn $op(self) -> T { $symbol *self }
        }
    )*};
}
unary! { Neg neg - Arithmetic; Not not ! Bits; }

macro_rules! binary {
    ($($Op:ident $op:ident $Assign:ident $assign:ident $symbol:tt, $U:ident: $($generics:ident $Family:ident)*;)*) => {$(
        pub trait $Op<R = Self> {
            type Output;
            fn $op(self, other: R) -> Self::Output;
        }

        pub trait $Assign<R = Self> {
            fn $assign(&mut self, other: R);
        }

        impl<$($generics: $Family),*> $Op<$U> for T {
            type Output = T;
            fn $op(self, other: $U) -> T { self $symbol other }
        }

        impl<T: Operand + $Op<U>, U: Operand> $Op<&U> for T {
            type Output = <T as $Op<U>>::Output;
            fn $op(self, other: &U) -> Self::Output { self $symbol *other }
        }

        impl<T: Operand + $Op<U>, U> $Op<U> for &T {
            type Output = <T as $Op<U>>::Output;
            fn $op(self, other: U) -> Self::Output { *self $symbol other }
        }

        impl<T: Operand + $Op<U, Output = T>, U> $Assign<U> for T {
            fn $assign(&mut self, other: U) { *self = *self $symbol other }
        }
    )*};
}
binary! {
    Add add AddAssign add_assign +, T: T Arithmetic;
    Sub sub SubAssign sub_assign -, T: T Arithmetic;
    Mul mul MulAssign mul_assign *, T: T Arithmetic;
    Div div DivAssign div_assign /, T: T Arithmetic;
    Rem rem RemAssign rem_assign %, T: T Arithmetic;
    BitAnd bitand BitAndAssign bitand_assign &, T: T Bits;
    BitOr bitor BitOrAssign bitor_assign |, T: T Bits;
    BitXor bitxor BitXorAssign bitxor_assign ^, T: T Bits;
    Shl shl ShlAssign shl_assign <<, U: T Integer U Integer;
    Shr shr ShrAssign shr_assign >>, U: T Integer U Integer;
}
