use kernsmith::{Array, elementwise};
use kernsmith_tests::samples::{Samples, assert_close};

const SOURCE: &str = include_str!("bits.rs");

#[elementwise(
    "raw uint8 bits, raw int32 n -> uint8 packed",
    "
    packed = 0;
    for (int k = 8 * i; k < 8 * i + 8; k++) packed = packed << 1 | (k < n && bits[k]);"
)]
fn pack_bits();

#[elementwise("raw uint8 packed -> uint8 bit", "bit = packed[i / 8] >> (7 - i % 8) & 1")]
fn unpack_bits();

#[test]
fn packing_and_unpacking() {
    let (bits, values) = Samples::new(1).draw::<u8>(&[45], 0.0..2.0);
    let (mut packed, mut unpacked) = (Array::zeros([6]).unwrap(), Array::zeros([45]).unwrap());
    call!(pack_bits(&bits, 45) -> (packed));
    let byte = |bits: &[f64]| bits.iter().zip(0..).map(|(bit, k)| bit * f64::from(128 >> k)).sum();
    assert_close(&packed, values.chunks(8).map(byte));
    call!(unpack_bits(&packed) -> (unpacked));
    assert_close(&unpacked, values);
}

#[elementwise(
    "uint16 x, uint16 y -> uint32 code",
    "code = spread(x) | spread(y) << 1",
    preamble = "
        typedef unsigned int uint32_t;
        __constant__ uint32_t MASKS[] = {0x00ff00ff, 0x0f0f0f0f, 0x33333333, 0x55555555};
        __device__ uint32_t spread(uint32_t v) {
            for (int k = 0; k < 4; k++) v = (v | v << (8 >> k)) & MASKS[k];
            return v;
        }"
)]
fn morton();

#[test]
fn interleaving() {
    let mut samples = Samples::new(2);
    let [(x, xs), (y, ys)] = [(); 2].map(|()| samples.draw::<u16>(&[40], 0.0..65536.0));
    let mut code = Array::zeros([40]).unwrap();
    call!(morton(&x, &y) -> (code));
    let spread = |v: f64| f64::from((0..16).map(|k| (v as u32 >> k & 1) << (2 * k)).sum::<u32>());
    assert_close(&code, xs.into_iter().zip(ys).map(|(x, y)| spread(x) + 2.0 * spread(y)));
}

#[elementwise(
    "uint32 index, int32 levels -> uint32 reversed, int32 ones, int32 width",
    "reversed = __brev(index) >> (32 - levels); ones = __popc(index); width = 32 - __clz(index)"
)]
fn bit_reversal();

#[test]
fn bit_intrinsics() {
    let (index, values) = Samples::new(3).draw::<u32>(&[64], 0.0..32.0);
    let mut reversed = Array::zeros([64]).unwrap();
    let [mut ones, mut width] = [(); 2].map(|()| Array::zeros([64]).unwrap());
    call!(bit_reversal(&index, 5) -> (reversed, ones, width));
    let each = |f: fn(u32) -> u32| values.iter().map(move |&v| f64::from(f(v as u32)));
    assert_close(&reversed, each(|v| v.reverse_bits() >> 27));
    assert_close(&ones, each(u32::count_ones));
    assert_close(&width, each(|v| 32 - v.leading_zeros()));
}

#[elementwise(
    "float32 x, float32 scale -> int8 q",
    "q = max(-127, min(127, __float2int_rn(x / scale)))"
)]
fn quantise();

#[test]
fn quantisation() {
    let (x, xs) = Samples::new(4).draw::<f32>(&[99], -40.0..40.0);
    let mut q = Array::zeros([99]).unwrap();
    call!(quantise(&x, 0.25f32) -> (q));
    assert_close(&q, xs.iter().map(|x| (4.0 * x).round_ties_even().clamp(-127.0, 127.0)));
}
