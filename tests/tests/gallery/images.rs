use kernsmith::{Array, elementwise};
use kernsmith_tests::samples::{Samples, assert_close, coordinates};

const SOURCE: &str = include_str!("images.rs");

const H: usize = 7;
const W: usize = 9;
const SHAPE: [usize; 3] = [2, H, W];
/// What a window of 3 leaves of `SHAPE`, at a stride of 2 and a padding of 1.
const POOLED: [usize; 3] = [2, 4, 5];

/// The position in `SHAPE` of a window's `tap`, unless that is padding.
fn source([plane, row, column]: [usize; 3], tap: usize) -> Option<usize> {
    let (row, column) =
        ((2 * row + tap / 3).checked_sub(1)?, (2 * column + tap % 3).checked_sub(1)?);
    (row < H && column < W).then_some((plane * H + row) * W + column)
}

#[elementwise("raw T in, int32 h, int32 w, int32 k, int32 stride, int32 pad -> T out, int32 where", "
    const int rows = (h + 2 * pad - k) / stride + 1, columns = (w + 2 * pad - k) / stride + 1;
    const int top = i / columns % rows * stride - pad, left = i % columns * stride - pad;
    const int plane = i / (rows * columns) * h * w;
    where = -1;
    for (int r = max(top, 0); r < min(top + k, h); ++r) {
        for (int c = max(left, 0); c < min(left + k, w); ++c) {
            const int at = plane + r * w + c;
            if (where < 0 || in[at] > out) { out = in[at]; where = at; }
        }
    }", types(T = [f32]))]
fn max_pool();

#[elementwise("T gy, int32 where -> raw T gx", "atomicAdd(&gx[where], gy)", types(T = [f32]))]
fn max_pool_backward();

#[test]
fn max_pooling_forward_and_backward() {
    let mut samples = Samples::new(1);
    let (x, xs) = samples.draw::<f32>(&SHAPE, -1.0..1.0);
    let (mut y, mut winners) = (Array::zeros(POOLED).unwrap(), Array::zeros(POOLED).unwrap());
    call!(max_pool(&x, H as i32, W as i32, 3, 2, 1) -> (y, winners));
    let best =
        |at| (0..9).filter_map(|tap| source(at, tap)).max_by(|&a, &b| xs[a].total_cmp(&xs[b]));
    let best: Vec<_> = coordinates(POOLED).filter_map(best).collect();
    assert_close(&y, best.iter().map(|&at| xs[at]));
    assert_close(&winners, best.iter().map(|&at| at as f64));

    let (gy, gys) = samples.draw::<f32>(&POOLED, -1.0..1.0);
    let mut gx = Array::zeros(SHAPE).unwrap();
    call!(max_pool_backward(&gy, &winners) -> (gx));
    let mut expected = vec![0.0; xs.len()];
    best.iter().zip(gys).for_each(|(&at, gy)| expected[at] += gy);
    assert_close(&gx, expected);
}

#[elementwise("raw T x, int32 h, int32 w, int32 rows, int32 columns -> T y", "
    const int column = i % columns, row = i / columns % rows, plane = i / columns / rows;
    T sum = 0;
    for (int r = 2 * row - 1; r <= 2 * row + 1; r++)
        for (int c = 2 * column - 1; c <= 2 * column + 1; c++) {
            if (r < 0 || r >= h || c < 0 || c >= w) continue;
            sum += x[(plane * h + r) * w + c];
        }
    y = sum / 9;", types(T = [f64]))]
fn average_pool();

#[test]
fn average_pooling() {
    let (x, xs) = Samples::new(2).draw::<f64>(&SHAPE, -1.0..1.0);
    let mut y = Array::zeros(POOLED).unwrap();
    call!(average_pool(&x, H as i32, W as i32, 4, 5) -> (y));
    let mean = |at| (0..9).filter_map(|tap| source(at, tap)).map(|at| xs[at] / 9.0).sum();
    assert_close(&y, coordinates(POOLED).map(mean));
}

#[elementwise("raw T image, int32 h, int32 w, int32 rows, int32 columns -> T patches", "
    int rest = i;
    const int tap = rest % 9; rest /= 9;
    const int c = rest % columns * 2 + tap % 3 - 1; rest /= columns;
    const int r = rest % rows * 2 + tap / 3 - 1;
    patches = 0 <= r && r < h && 0 <= c && c < w ? image[(rest / rows * h + r) * w + c] : (T)0;",
    types(T = [f32]))]
fn im2col();

#[elementwise("raw T patches, int32 h, int32 w, int32 rows, int32 columns -> T image", "
    const int c = i % w + 1, r = i / w % h + 1, plane = i / (w * h);
    T sum = 0;
    #pragma unroll
    for (int tap = 0; tap < 9; ++tap) {
        const int row = r - tap / 3, column = c - tap % 3;
        if (row < 0 || row % 2 || row / 2 >= rows) continue;
        if (column < 0 || column % 2 || column / 2 >= columns) continue;
        sum += patches[((plane * rows + row / 2) * columns + column / 2) * 9 + tap];
    }
    image = sum;", types(T = [f32]))]
fn col2im();

#[test]
fn patches_out_of_an_image_and_back() {
    let (image, values) = Samples::new(3).draw::<f32>(&SHAPE, -1.0..1.0);
    let sources = || coordinates(POOLED).flat_map(|at| (0..9).map(move |tap| source(at, tap)));
    let mut patches = Array::zeros([2, 4, 5, 9]).unwrap();
    call!(im2col(&image, H as i32, W as i32, 4, 5) -> (patches));
    assert_close(&patches, sources().map(|at| at.map_or(0.0, |at| values[at])));

    let mut folded = Array::zeros(SHAPE).unwrap();
    call!(col2im(&patches, H as i32, W as i32, 4, 5) -> (folded));
    let mut expected = vec![0.0; values.len()];
    sources().flatten().for_each(|at| expected[at] += values[at]);
    assert_close(&folded, expected);
}

#[elementwise("raw T image, T v, T u -> T out", "
    const int r = floor(v), c = floor(u);
    const T down = v - r, right = u - c;
    const int corners[4][2] = {{r, c}, {r, c + 1}, {r + 1, c}, {r + 1, c + 1}};
    out = mix(mix(image[corners[0]], image[corners[1]], right),
              mix(image[corners[2]], image[corners[3]], right), down)",
    preamble = "__device__ T mix(T a, T b, T share) { return a + (b - a) * share; }",
    types(T = [f32]))]
fn bilinear();

#[test]
fn bilinear_interpolation() {
    let mut samples = Samples::new(4);
    let (image, values) = samples.draw::<f32>(&[H, W], 0.0..1.0);
    let ((v, vs), (u, us)) =
        (samples.draw::<f32>(&[6, 1], 0.0..5.9), samples.draw::<f32>(&[11], 0.0..7.9));
    let mut out = Array::zeros([6, 11]).unwrap();
    call!(bilinear(&image, &v, &u) -> (out));
    let tent = |at: usize, centre: f64| (1.0 - (at as f64 - centre).abs()).max(0.0);
    let at = |[j, k]: [usize; 2]| {
        coordinates([H, W]).map(|[r, c]| values[r * W + c] * tent(r, vs[j]) * tent(c, us[k])).sum()
    };
    assert_close(&out, coordinates([6, 11]).map(at));
}

#[elementwise(
    "raw uint8 rgb -> uint8 gray",
    "gray = (77 * rgb[3 * i] + 150 * rgb[3 * i + 1] + 29 * rgb[3 * i + 2] + 128) >> 8"
)]
fn luminance();

#[test]
fn colour_to_gray() {
    let (rgb, values) = Samples::new(5).draw::<u8>(&[H, W, 3], 0.0..256.0);
    let mut gray = Array::zeros([H, W]).unwrap();
    call!(luminance(&rgb) -> (gray));
    let weigh =
        |pixel: &[f64]| ((77.0 * pixel[0] + 150.0 * pixel[1] + 29.0 * pixel[2]) / 256.0).round();
    assert_close(&gray, values.chunks(3).map(weigh));
}

#[elementwise("raw T x, int32 h, int32 w -> T slope", "
    const int r = i / w, c = i % w;
    const T across = AT(-1, 1) + 2 * AT(0, 1) + AT(1, 1) - AT(-1, -1) - 2 * AT(0, -1) - AT(1, -1);
    const T down = AT(1, -1) + 2 * AT(1, 0) + AT(1, 1) - AT(-1, -1) - 2 * AT(-1, 0) - AT(-1, 1);
    slope = hypot(across, down)",
    preamble = "
        #define CLAMP(k, n) min(max(k, 0), (n) - 1)
        #define AT(dr, dc) x[CLAMP(r + (dr), h) * w + CLAMP(c + (dc), w)]",
    types(T = [f32]))]
fn sobel();

#[test]
fn edge_detection() {
    let (x, xs) = Samples::new(6).draw::<f32>(&[H, W], 0.0..1.0);
    let mut slope = Array::zeros([H, W]).unwrap();
    call!(sobel(&x, H as i32, W as i32) -> (slope));
    let at = |r: usize, c: usize| xs[(r.clamp(1, H) - 1) * W + c.clamp(1, W) - 1];
    let expected = coordinates([H, W]).map(|[r, c]| {
        let smooth = |f: &dyn Fn(usize) -> f64| f(0) + 2.0 * f(1) + f(2);
        let across = smooth(&|k| at(r + k, c + 2) - at(r + k, c));
        across.hypot(smooth(&|k| at(r + 2, c + k) - at(r, c + k)))
    });
    assert_close(&slope, expected);
}

#[elementwise("raw X x -> X y", "
    X window[5];
    for (int k = 0; k < 5; k++) window[k] = x[(i + k) % x.size()];
    y = median(window);",
    preamble = "
        template <typename V, int N>
        __device__ __forceinline__ V median(V (&v)[N]) {
            for (int j = 1; j < N; j++)
                for (int k = j; k > 0 && v[k] < v[k - 1]; k--) {
                    V lesser = v[k]; v[k] = v[k - 1]; v[k - 1] = lesser;
                }
            return v[N / 2];
        }",
    types(X = [i16]))]
fn median_filter();

#[test]
fn running_median() {
    let (x, xs) = Samples::new(7).draw::<i16>(&[50], -999.0..999.0);
    let mut y = Array::zeros([50]).unwrap();
    call!(median_filter(&x) -> (y));
    let median = |start: usize| {
        let mut window: Vec<_> = (start..start + 5).map(|at| xs[at % 50]).collect();
        window.sort_by(f64::total_cmp);
        window[2]
    };
    assert_close(&y, (0..50).map(median));
}

#[elementwise(
    "raw float32 boxes, int32 n -> float32 overlap",
    "
    const float *p = &boxes[i / n * 4], *q = &boxes[i % n * 4];
    const float both = shared(p, q) * shared(p + 1, q + 1);
    overlap = both / (p[2] * p[3] + q[2] * q[3] - both);",
    preamble = "
        static __device__ inline float shared(const float* __restrict__ p, const float* q) {
            return fmaxf(0.f, fminf(p[0] + p[2], q[0] + q[2]) - fmaxf(p[0], q[0]));
        }"
)]
fn intersection_over_union();

#[test]
fn overlap_of_boxes() {
    let (boxes, values) = Samples::new(8).draw::<f32>(&[8, 4], 1.0..4.0);
    let mut overlap = Array::zeros([8, 8]).unwrap();
    call!(intersection_over_union(&boxes, 8) -> (overlap));
    let expected = coordinates([8, 8]).map(|[j, k]| {
        let (p, q) = (&values[4 * j..], &values[4 * k..]);
        let shared = |a: usize| ((p[a] + p[a + 2]).min(q[a] + q[a + 2]) - p[a].max(q[a])).max(0.0);
        let both = shared(0) * shared(1);
        both / (p[2] * p[3] + q[2] * q[3] - both)
    });
    assert_close(&overlap, expected);
}
