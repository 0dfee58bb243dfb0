use kernsmith::{Array, Result};
use kernsmith_kernels::cast;
use kernsmith_tests::samples::{Real, Samples, array, assert_close, vector};

const INF: f64 = f64::INFINITY;
const NAN: f64 = f64::NAN;

/// Awkward values, then random ones, as far as a `T` can hold them. Products fit any integer.
fn values<T: Real>(shape: &[usize], seed: u64) -> (Array<T>, Vec<f64>) {
    let (_, mut values) = Samples::new(seed).draw::<T>(shape, -9.0..9.0);
    let awkward: &[f64] = match T::from_f64(0.5).to_f64() {
        0.5 => &[NAN, INF, -INF, 0.0, -0.0, 1.0, -1.0, 0.5, 2.5, -0.25, 3.0],
        _ => &[0.0, 1.0, -1.0],
    };
    for (value, &awkward) in values.iter_mut().zip(awkward) {
        *value = T::from_f64(awkward).to_f64();
    }
    (array(shape, &values), values)
}

macro_rules! unary {
    ($class:ident: $($f:ident => $reference:expr,)*) => {
        for_types!($class, {
            for shape in [&[40][..], &[0, 3]] {
                let (x, xs) = values::<T>(shape, 1);
                $(assert_close(&call!($f(&x))?, xs.iter().copied().map($reference));)*
            }
        })
    };
}

/// Every pair of values meets, by broadcasting.
macro_rules! binary {
    ($class:ident: $($f:ident => $reference:expr,)*) => {
        for_types!($class, {
            for columns in [20, 0] {
                let ((x, xs), (y, ys)) = (values::<T>(&[20, 1], 2), values::<T>(&[columns], 3));
                $(
                    let reference: fn(f64, f64) -> f64 = $reference;
                    let expected = xs.iter().flat_map(|&x| ys.iter().map(move |&y| reference(x, y)));
                    assert_close(&call!($f(&x, &y))?, expected);
                )*
            }
        })
    };
}

fn minimum(x: f64, y: f64) -> f64 {
    if x.is_nan() || y.is_nan() { NAN } else { x.min(y) }
}

fn maximum(x: f64, y: f64) -> f64 {
    -minimum(-x, -y)
}

fn remainder(x: f64, y: f64) -> f64 {
    if x % y * y < 0.0 { x % y + y } else { x % y }
}

fn floor_divide(x: f64, y: f64) -> f64 {
    match (x.is_finite(), y) {
        (_, 0.0) => x / y,
        (false, _) => NAN,
        _ if y.is_infinite() => -f64::from(x * y < 0.0),
        _ => (x / y).floor(),
    }
}

#[test]
fn arithmetic() -> Result<()> {
    binary! { reals:
        add => |x, y| x + y,
        multiply => |x, y| x * y,
        divide => |x, y| x / y,
        minimum => minimum,
        maximum => maximum,
    }
    unary! { reals:
        abs => f64::abs,
        sign => |x| if x == 0.0 { 0.0 } else { x.signum() },
        square => |x| x * x,
    }
    binary! { floats:
        subtract => |x, y| x - y,
        floor_divide => floor_divide,
        remainder => remainder,
    }
    unary! { floats: negative => |x| -x, }
    binary! { ints:
        floor_divide => |x, y| if y == 0.0 { 0.0 } else { floor_divide(x, y) },
        remainder => |x, y| if y == 0.0 { 0.0 } else { remainder(x, y) },
    }
    Ok(())
}

#[test]
fn integers_wrap_and_never_trap() -> Result<()> {
    for_types!(ints, {
        let xs = [T::MIN, T::MAX, 1];
        let (x, minus_one) = (vector(&xs), vector(&[!(0 as T)]));
        assert_eq!(call!(add(&x, &x))?.to_vec()?, xs.map(|x| x.wrapping_add(x)));
        assert_eq!(call!(subtract(&x, &minus_one))?.to_vec()?, xs.map(|x| x.wrapping_add(1)));
        assert_eq!(call!(multiply(&x, &x))?.to_vec()?, xs.map(|x| x.wrapping_mul(x)));
        assert_eq!(call!(square(&x))?.to_vec()?, xs.map(|x| x.wrapping_mul(x)));
        assert_eq!(call!(abs(&x))?.to_vec()?, xs);
        assert_eq!(call!(negative(&x))?.to_vec()?, xs.map(T::wrapping_neg));
        assert_eq!(call!(floor_divide(&x, &minus_one))?.to_vec()?, xs.map(|x| x.wrapping_div(!0)));
        assert_eq!(call!(remainder(&x, &minus_one))?.to_vec()?, xs.map(|x| x.wrapping_rem(!0)));
        assert_eq!(call!(remainder(&x, &vector(&[3])))?.to_vec()?, xs.map(|x| x.rem_euclid(3)));
    });
    Ok(())
}

#[test]
fn a_quotient_just_under_a_whole_number_is_rounded_down() -> Result<()> {
    assert_eq!(call!(floor_divide(&vector(&[1.0f64]), &vector(&[0.1])))?.item()?, 9.0);
    Ok(())
}

#[test]
fn comparisons() -> Result<()> {
    binary! { reals:
        equal => |x, y| f64::from(x == y),
        not_equal => |x, y| f64::from(x != y),
        less => |x, y| f64::from(x < y),
        less_equal => |x, y| f64::from(x <= y),
        greater => |x, y| f64::from(x > y),
        greater_equal => |x, y| f64::from(x >= y),
    }
    unary! { floats:
        isnan => |x| f64::from(x.is_nan()),
        isinf => |x| f64::from(x.is_infinite()),
        isfinite => |x| f64::from(x.is_finite()),
    }
    let (x, y) = (vector(&[false, false, true, true]), vector(&[false, true, false, true]));
    assert_eq!(call!(logical_and(&x, &y))?.to_vec()?, [false, false, false, true]);
    assert_eq!(call!(logical_or(&x, &y))?.to_vec()?, [false, true, true, true]);
    assert_eq!(call!(logical_not(&x))?.to_vec()?, [true, true, false, false]);
    Ok(())
}

#[test]
fn math() -> Result<()> {
    // A series of terms with one sign, so that nothing cancels.
    let erf = |x: f64| {
        let x = x.clamp(-6.0, 6.0);
        let terms = (1..150).scan(x, |term, k| {
            Some(std::mem::replace(term, *term * 2.0 * x * x / f64::from(2 * k + 1)))
        });
        std::f64::consts::FRAC_2_SQRT_PI * (-x * x).exp() * terms.sum::<f64>()
    };
    unary! { floats:
        sqrt => f64::sqrt,
        exp => f64::exp,
        expm1 => f64::exp_m1,
        log => f64::ln,
        log1p => f64::ln_1p,
        log2 => f64::log2,
        log10 => f64::log10,
        sin => f64::sin,
        cos => f64::cos,
        tan => f64::tan,
        arcsin => f64::asin,
        arccos => f64::acos,
        arctan => f64::atan,
        tanh => f64::tanh,
        erf => erf,
        floor => f64::floor,
        ceil => f64::ceil,
        rint => f64::round_ties_even,
    }
    binary! { floats:
        power => |x, y| T::from_f64(x.powf(y)).to_f64(),
        arctan2 => f64::atan2,
        hypot => f64::hypot,
    }
    Ok(())
}

#[test]
fn clip_and_select() -> Result<()> {
    for_types!(reals, {
        let (x, xs) = values::<T>(&[16, 1, 1], 4);
        let ((low, lows), (high, highs)) = (values::<T>(&[4, 1], 5), values::<T>(&[8], 6));
        let clipped = |k: usize| minimum(maximum(xs[k / 32], lows[k / 8 % 4]), highs[k % 8]);
        assert_close(&call!(clip(&x, &low, &high))?, (0..512).map(clipped));

        let (condition, holds) = Samples::new(7).draw::<u8>(&[8], 0.0..2.0);
        let condition = array::<bool>(condition.shape(), &holds);
        let selected = |k: usize| if holds[k % 8] == 1.0 { xs[k / 8] } else { highs[k % 8] };
        assert_close(&call!(select(&condition, &x, &high))?, (0..128).map(selected));
    });
    Ok(())
}

#[test]
fn casts_saturate_floats_and_wrap_integers() -> Result<()> {
    let floats = [NAN, INF, -INF, -2.7, 2.7, 0.0, 3e9, -3e9, 1e19];
    for_types!(reals, {
        let expected = floats.map(|x| T::from_f64(x).to_f64());
        assert_close(&cast::<f64, T>(&vector(&floats))?, expected);
        assert_close(&cast::<T, f64>(&array::<T>(&[9], &floats))?, expected);
    });
    assert_eq!(cast::<_, bool>(&vector(&floats))?.to_vec()?, floats.map(|x| x != 0.0));
    assert_eq!(cast::<_, i32>(&vector(&[2_147_483_648f32]))?.item()?, i32::MAX);
    assert_eq!(cast::<_, i32>(&vector(&[(1i64 << 32) - 5]))?.item()?, -5);
    let ones: Array<f32> = cast(&vector(&[true, false]))?;
    assert_eq!(ones.to_vec()?, [1.0, 0.0]);
    Ok(())
}
