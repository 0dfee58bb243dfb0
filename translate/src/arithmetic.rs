//! Operators and casts on the bits of scalars, as a release build has them.

use std::cmp::Ordering;

use crate::tree::BinOp;
use crate::ty::{Int, Ty};

/// An `f32` loses nothing in an `f64`, and the basic operations on it round as if once.
pub(crate) fn widen(bits: u128, ty: &Ty) -> f64 {
    if *ty == Ty::Float(32) {
        f32::from_bits(bits as u32).into()
    } else {
        f64::from_bits(bits as u64)
    }
}

pub(crate) fn narrow(value: f64, ty: &Ty) -> u128 {
    if *ty == Ty::Float(32) { (value as f32).to_bits().into() } else { value.to_bits().into() }
}

pub(crate) fn literal(digits: &str, ty: &Ty) -> Option<u128> {
    Some(match ty {
        Ty::Float(32) => digits.parse::<f32>().ok()?.to_bits().into(),
        Ty::Float(_) => digits.parse::<f64>().ok()?.to_bits().into(),
        _ => ty.as_int()?.truncate(
            digits.parse().or_else(|_| digits.parse::<i128>().map(|signed| signed as u128)).ok()?,
        ),
    })
}

pub(crate) fn negate(bits: u128, ty: &Ty) -> u128 {
    match ty {
        Ty::Float(width) => bits ^ 1 << (width - 1),
        _ => ty.as_int().map_or(0, |int| int.truncate(bits.wrapping_neg())),
    }
}

pub(crate) fn not(bits: u128, ty: &Ty) -> u128 {
    ty.as_int().map_or(0, |int| int.truncate(!bits))
}

/// `None` where it panics. `ty` is that of `a`.
pub(crate) fn binary(op: BinOp, a: u128, b: u128, ty: &Ty) -> Option<u128> {
    let Some(int) = ty.as_int() else {
        let (a, b) = (widen(a, ty), widen(b, ty));
        let result = match op {
            BinOp::Add => a + b,
            BinOp::Sub => a - b,
            BinOp::Mul => a * b,
            BinOp::Div => a / b,
            BinOp::Rem => a % b,
            _ => return Some(compare(op, a.partial_cmp(&b))),
        };
        return Some(narrow(result, ty));
    };
    let (x, y, shift) = (int.extend(a) as i128, int.extend(b) as i128, b as u32 % int.bits);
    Some(int.truncate(match op {
        BinOp::Add => a.wrapping_add(b),
        BinOp::Sub => a.wrapping_sub(b),
        BinOp::Mul => a.wrapping_mul(b),
        BinOp::Div | BinOp::Rem if b == 0 || int.is_signed && a == least(int) && y == -1 => {
            return None;
        }
        BinOp::Div if int.is_signed => (x / y) as u128,
        BinOp::Rem if int.is_signed => (x % y) as u128,
        BinOp::Div => a / b,
        BinOp::Rem => a % b,
        BinOp::BitAnd => a & b,
        BinOp::BitOr => a | b,
        BinOp::BitXor => a ^ b,
        BinOp::Shl => a << shift,
        BinOp::Shr if int.is_signed => (x >> shift) as u128,
        BinOp::Shr => a >> shift,
        _ => compare(op, Some(if int.is_signed { x.cmp(&y) } else { a.cmp(&b) })),
    }))
}

fn compare(op: BinOp, order: Option<Ordering>) -> u128 {
    u128::from(order.map_or(op == BinOp::Ne, |order| match op {
        BinOp::Eq => order.is_eq(),
        BinOp::Lt => order.is_lt(),
        BinOp::Le => order.is_le(),
        BinOp::Gt => order.is_gt(),
        BinOp::Ge => order.is_ge(),
        _ => order.is_ne(),
    }))
}

pub(crate) fn least(int: Int) -> u128 {
    u128::from(int.is_signed) << (int.bits - 1)
}

pub(crate) fn greatest(int: Int) -> u128 {
    int.truncate(!least(int))
}

pub(crate) fn cast(bits: u128, from: &Ty, to: &Ty) -> u128 {
    match (from.as_int(), to.as_int()) {
        (Some(from), Some(to)) => to.truncate(from.extend(bits)),
        (Some(from), None) => match (from.is_signed, to) {
            (true, Ty::Float(32)) => (from.extend(bits) as i128 as f32).to_bits().into(),
            (false, Ty::Float(32)) => (bits as f32).to_bits().into(),
            (true, _) => narrow(from.extend(bits) as i128 as f64, to),
            (false, _) => narrow(bits as f64, to),
        },
        (None, Some(to)) if to.is_signed => to.truncate(
            (widen(bits, from) as i128).clamp(to.extend(least(to)) as i128, greatest(to) as i128)
                as u128,
        ),
        (None, Some(to)) => (widen(bits, from) as u128).min(greatest(to)),
        (None, None) => narrow(widen(bits, from), to),
    }
}
