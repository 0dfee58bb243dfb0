use kernsmith::raw_kernel;
use kernsmith_kernels::__private::sorts::*;

sorts! {
    /// Sorts along an axis.
    ///
    /// The sort is stable. NaN comes last in either order, the two zeros are equal, and every key
    /// keeps its bits.
    ///
    /// ```
    /// use kernsmith::Array;
    /// use kernsmith_kernels::{Order, sort};
    ///
    /// let x = Array::from_slice(&[3, 1, 2, 7, 9, 8], [2, 3])?;
    /// assert_eq!(sort(&x, -1, Order::Descending)?.to_vec()?, [3, 2, 1, 9, 8, 7]);
    /// # Ok::<(), kernsmith::Error>(())
    /// ```
    pub fn sort(keys, axis);

    /// The positions along an axis of the keys that [`sort()`] puts first, second, and so on.
    pub fn argsort(positions, axis);

    /// Sorts `keys` along an axis as [`sort()`] does, and moves each of `values` with its key.
    pub fn sort_by_key(pairs, axis);

    /// Sorts each segment of `x`, by the rules of [`sort()`].
    ///
    /// Offsets count elements in C order. Keys before the first offset and after the last stay
    /// where they are. Offsets that fall, or run past the end, are reported when the result is
    /// downloaded and when the stream is synchronized.
    ///
    /// ```
    /// use kernsmith::Array;
    /// use kernsmith_kernels::{Order, segmented_sort};
    ///
    /// let x = Array::from_slice(&[5, 4, 3, 2, 1], [5])?;
    /// let offsets = Array::from_slice(&[0, 2, 2, 5], [4])?;
    /// assert_eq!(segmented_sort(&x, &offsets, Order::Ascending)?.to_vec()?, [4, 5, 1, 2, 3]);
    /// # Ok::<(), kernsmith::Error>(())
    /// ```
    pub fn segmented_sort(keys, offsets);

    /// The positions of the keys that [`segmented_sort()`] puts first, second, and so on, counted
    /// from the start of each segment. A key outside every segment has position 0.
    pub fn segmented_argsort(positions, offsets);

    /// Sorts each segment of `keys` as [`segmented_sort()`] does, and moves each of `values` with
    /// its key.
    pub fn segmented_sort_by_key(pairs, offsets);
}

keys!($keys);

raw_kernel! {
    source = "#include \"ks/sort/aside.cuh\"";
    unsafe fn gather_bytes(job: Gather, name = "gather<ks::u8>");
    unsafe fn gather_words(job: Gather, name = "gather<ks::u32>");
}

$widths
