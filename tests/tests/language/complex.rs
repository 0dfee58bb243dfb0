use kernsmith::{Array, Complex, Result, elementwise};
use kernsmith_tests::samples::{Samples, vector};

type C = Complex<f64>;

#[elementwise("C z, C w, int32 which -> C y", "
    switch (which) {
        case 0: y = 2 * z * w - z / w + 1.5f / z - -w; break;
        case 1: y = z; y += 1; y *= w; y /= 2.0; y -= thrust::complex<double>(0, 1); break;
        case 2: y = C(real(z) + w.imag(), abs(z) + arg(z) + norm(w)) * conj(w); break;
        case 3: y = exp(z) + expm1(w); break;
        case 4: y = log(z) + log10(w) + log2(z) + log1p(w); break;
        case 5: y = thrust::sqrt(z); break;
        case 6: y = pow(z, w) + pow(z, -3) + pow(2.0, w) + pow(w, 0.5f); break;
        case 7: y = sin(z) + 2 * cos(z) + 3 * tan(z); break;
        case 8: y = sinh(z) + 2 * cosh(z) + 3 * tanh(z); break;
        case 9: y = asin(z) + 2 * acos(z) + 3 * atan(z); break;
        case 10: y = asinh(z) + 2 * acosh(z) + 3 * atanh(z); break;
        default: y = max(z, w) + (z == z) + (z != 0) + isnan(z) + (z < w ? z : 0);
    }", types(C = [complexes]))]
fn evaluate();

const REFERENCES: [fn(C, C) -> C; 12] = [
    |z, w| 2.0 * z * w - z / w + 1.5 / z + w,
    |z, w| (z + 1.0) * w / 2.0 - C::I,
    |z, w| C::new(z.re + w.im, z.norm() + z.arg() + w.norm_sqr()) * w.conj(),
    |z, w| z.exp() + w.exp() - 1.0,
    |z, w| z.ln() + w.log10() + z.log2() + (1.0 + w).ln(),
    |z, _| z.sqrt(),
    |z, w| z.powc(w) + z.powi(-3) + w.exp2() + w.sqrt(),
    |z, _| z.sin() + 2.0 * z.cos() + 3.0 * z.tan(),
    |z, _| z.sinh() + 2.0 * z.cosh() + 3.0 * z.tanh(),
    |z, _| z.asin() + 2.0 * z.acos() + 3.0 * z.atan(),
    |z, _| z.asinh() + 2.0 * z.acosh() + 3.0 * z.atanh(),
    |z, w| 2.0 + if z.re < w.re { w + z } else { z },
];

#[test]
fn arithmetic_and_functions_match_num_complex() -> Result<()> {
    let (_, parts) = Samples::new(1).draw::<f32>(&[400], -2.0..2.0);
    let wide = Vec::from_iter(parts.chunks(2).map(|z| C::new(z[0], z[1])));
    let narrow = Vec::from_iter(wide.iter().map(|z| Complex::new(z.re as f32, z.im as f32)));
    for (which, reference) in (0..).zip(REFERENCES) {
        let double = evaluate(&vector(&wide[..100]), &vector(&wide[100..]), which)?.to_vec()?;
        let single = evaluate(&vector(&narrow[..100]), &vector(&narrow[100..]), which)?.to_vec()?;
        for k in 0..100 {
            let expected = reference(wide[k], wide[100 + k]);
            let error = |found: C| (found - expected).norm() / expected.norm().max(1.0);
            assert!(error(double[k]) < 1e-12, "case {which}: {} is not {expected}", double[k]);
            assert!(error(C::new(single[k].re.into(), single[k].im.into())) < 2e-5, "case {which}");
        }
    }
    Ok(())
}

#[test]
fn square_roots_keep_to_their_side_of_the_cut_and_do_not_overflow() -> Result<()> {
    let huge = 2f64.powi(1023);
    let z: Array<C> = vector(&[C::new(-4.0, 0.0), C::new(-4.0, -0.0), C::ZERO, C::new(0.0, huge)]);
    let root = 2f64.powi(511);
    let expected = [C::new(0.0, 2.0), C::new(0.0, -2.0), C::ZERO, C::new(root, root)];
    assert_eq!(evaluate(&z, &z, 5)?.to_vec()?, expected);
    Ok(())
}
