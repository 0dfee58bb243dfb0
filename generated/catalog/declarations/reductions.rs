use kernsmith::reduction;

reduction! {
    /// The sum. Integers and `bool` give `i64`; halves are added in `f32`.
    pub fn sum("T x -> U y", types((T, U) = [$sums]),
        reduce_type = "ks::numeric::Wrapping<U>", reduce = "a + b", identity = "0");

    /// The product, without overflow or underflow on the way. Integers give `i64`.
    pub fn prod("T x -> U y", types((T, U) = [$products]),
        reduce_type = "ks::numeric::Product<U>", reduce = "ks::numeric::multiply(a, b)",
        identity = "1", post = "y = ks::numeric::rounded(a)");

    /// The least element, or NaN if there is one. An empty extent is an error.
    pub fn min("T x -> T y", reduce = "a < b || a != a ? a : b", types(T = [$reals]));

    /// The greatest element, or NaN if there is one. An empty extent is an error.
    pub fn max("T x -> T y", reduce = "a > b || a != a ? a : b", types(T = [$reals]));

    /// The position of the first NaN, or else of the first least element.
    ///
    /// Over several axes, positions count in C order. An empty extent is an error.
    pub fn argmin("T x -> int64 y", types(T = [$reals]),
        preamble = "struct Entry { T value; long long index; };", reduce_type = "Entry",
        map = "Entry{x, _index}", post = "y = a.index",
        reduce = "(a.value != a.value ? b.value == b.value || a.index < b.index
                   : a.value < b.value || (a.value == b.value && a.index < b.index)) ? a : b");

    /// The position of the first NaN, or else of the first greatest element.
    ///
    /// Over several axes, positions count in C order. An empty extent is an error.
    pub fn argmax("T x -> int64 y", types(T = [$reals]),
        preamble = "struct Entry { T value; long long index; };", reduce_type = "Entry",
        map = "Entry{x, _index}", post = "y = a.index",
        reduce = "(a.value != a.value ? b.value == b.value || a.index < b.index
                   : a.value > b.value || (a.value == b.value && a.index < b.index)) ? a : b");

    /// The mean, which for an empty extent is NaN. Integers give `f64`.
    pub fn mean("T x -> U y", reduce = "a + b", identity = "0", post = "y = a / _count",
        types((T, U) = [$quotients]));

    /// The variance of the population, which for an empty extent is NaN. Integers give `f64`.
    ///
    /// It takes one pass, and stays accurate where the mean is large beside the spread.
    pub fn var("T x -> U y", types((T, U) = [$variances]),
        preamble = "
            using Real = decltype(+U());
            // The mean is `sample + offset`: kept apart, neither rounds away the spread.
            struct Moments { Real count, sample, offset, squares; };

            __device__ inline float share(float part, float all) { return __fdividef(part, all); }
            __device__ inline double share(double part, double all) { return part / all; }

            // The update of Chan, Golub and LeVeque. Any element that is not finite spoils `sample`.
            __device__ inline Moments merge(Moments a, Moments b) {
                const Real count = a.count + b.count, weight = share(b.count, fmax(count, Real(1)));
                const Real sample = a.count == 0 ? b.sample : a.sample;
                const Real gap = (b.sample - sample) + (b.offset - a.offset);
                const Real squares = a.squares + b.squares + gap * (gap * (weight * a.count));
                return {count, sample + 0 * b.sample, a.offset + gap * weight, squares};
            }

            // If every element is finite, only an overflow can have made NaN of the squares.
            __device__ inline Real squares(Moments a) {
                return (isnan(a.squares) ? Real(INFINITY) : a.squares) + (a.sample - a.sample);
            }",
        reduce_type = "Moments", identity = "Moments{}", reduce = "merge(a, b)",
        // Adding minus zero takes no instruction.
        map = "Moments{1, Real(x), -Real(0), -Real(0)}", post = "y = squares(a) / _count");

    /// The Euclidean norm. As in NumPy, the squares are not scaled, and may overflow.
    pub fn norm("T x -> U y", types((T, U) = [$norms]),
        map = "real(x) * real(x) + imag(x) * imag(x)",
        reduce = "a + b", identity = "0", post = "y = sqrt(a)");

    /// `log(sum(exp(x)))`, without overflow on the way. An empty extent gives minus infinity.
    pub fn logsumexp("T x -> T y", types(T = [$floats]),
        preamble = "
            using Real = decltype(+T());
            // Stands for `exp(top) * (1 + rest)`: kept apart, the 1 does not round away the rest.
            struct Scaled { Real top, rest; };

            __device__ inline Scaled merge(Scaled a, Scaled b) {
                const Scaled high = a.top > b.top ? a : b, low = a.top > b.top ? b : a;
                // Equal infinities have no difference.
                const Real gap = low.top == high.top ? 0 : low.top - high.top;
                return {high.top, high.rest + (1 + low.rest) * exp(gap)};
            }",
        reduce_type = "Scaled", identity = "Scaled{-Real(INFINITY), -1}", reduce = "merge(a, b)",
        map = "Scaled{x, 0}", post = "y = a.top + log1p(a.rest)");

    /// Whether any element is other than zero.
    pub fn any("T x -> bool y", map = "x != 0", reduce = "a | b", identity = "false",
        types(T = [$elements]));

    /// Whether every element is other than zero.
    pub fn all("T x -> bool y", map = "x != 0", reduce = "a & b", identity = "true",
        types(T = [$elements]));

    /// The number of elements other than zero.
    pub fn count_nonzero("T x -> int64 y", map = "x != 0", reduce = "a + b", identity = "0",
        types(T = [$elements]));
}
