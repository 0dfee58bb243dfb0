//! Stable sorts: along an axis or within segments, of keys, of their positions, or of pairs.
//!
//! Each function here erases its types into a [`Call`], which checks the shapes, makes the rows
//! contiguous, and hands the work to [`gpu`] or to [`host`].

mod call;
mod gpu;
mod host;
mod key;

use kernsmith::__private::Allocated;
use kernsmith::__private::composite::FaultSource;
use kernsmith::{Array, ArrayInput, Element, Offsets, Output, Result};

use call::{Call, Segments, Target};
pub use key::SortKey;

/// The direction of a sort. In both, NaN comes last and equal keys keep their order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Order {
    /// The least key first.
    #[default]
    Ascending,
    /// The greatest key first.
    Descending,
}

/// Defines the three sorts for one way of naming segments.
macro_rules! sorts {
    (
        |$within:ident: $within_type:ty| $segments:expr;
        $(#[$sort_doc:meta])* fn $sort:ident;
        $(#[$argsort_doc:meta])* fn $argsort:ident;
        $(#[$by_key_doc:meta])* fn $by_key:ident;
    ) => {
        $(#[$sort_doc])*
        pub fn $sort<T: SortKey>(
            x: impl ArrayInput<T>,
            $within: $within_type,
            order: Order,
        ) -> Result<Array<T>> {
            let mut out = Allocated::default();
            Call::new::<T>(&$sort::NAME, x.arg(), $segments, order)?.keys(Target::New(&mut out))?;
            // SAFETY: the call allocated keys, and succeeded.
            unsafe { out.finish() }
        }

        sorts!(@forms $sort {
            /// Writes the sorted keys into `out`, which has the shape of `x`.
            pub fn into<T: SortKey>(
                x: impl ArrayInput<T>,
                $within: $within_type,
                order: Order,
                mut out: impl Output<T>,
            ) -> Result<()> {
                Call::new::<T>(&Self::NAME, x.arg(), $segments, order)?
                    .keys(Target::Given(out.arg()))
            }
        });

        $(#[$argsort_doc])*
        pub fn $argsort<T: SortKey>(
            x: impl ArrayInput<T>,
            $within: $within_type,
            order: Order,
        ) -> Result<Array<i64>> {
            let mut out = Allocated::default();
            Call::new::<T>(&$argsort::NAME, x.arg(), $segments, order)?
                .positions(Target::New(&mut out))?;
            // SAFETY: the call allocated positions, and succeeded.
            unsafe { out.finish() }
        }

        sorts!(@forms $argsort {
            /// Writes the positions into `out`, which has the shape of `x`.
            pub fn into<T: SortKey>(
                x: impl ArrayInput<T>,
                $within: $within_type,
                order: Order,
                mut out: impl Output<i64>,
            ) -> Result<()> {
                Call::new::<T>(&Self::NAME, x.arg(), $segments, order)?
                    .positions(Target::Given(out.arg()))
            }
        });

        $(#[$by_key_doc])*
        pub fn $by_key<T: SortKey, V: Element>(
            keys: impl ArrayInput<T>,
            values: impl ArrayInput<V>,
            $within: $within_type,
            order: Order,
        ) -> Result<(Array<T>, Array<V>)> {
            let (mut out_keys, mut out_values) = (Allocated::default(), Allocated::default());
            Call::new::<T>(&$by_key::NAME, keys.arg(), $segments, order)?
                .pairs(values.arg(), Target::New(&mut out_keys), Target::New(&mut out_values))?;
            // SAFETY: the call allocated keys and values, and succeeded.
            unsafe { Ok((out_keys.finish()?, out_values.finish()?)) }
        }

        sorts!(@forms $by_key {
            /// Writes the sorted pairs into two outputs, which have the shape of `keys`.
            pub fn into<T: SortKey, V: Element>(
                keys: impl ArrayInput<T>,
                values: impl ArrayInput<V>,
                $within: $within_type,
                order: Order,
                mut out_keys: impl Output<T>,
                mut out_values: impl Output<V>,
            ) -> Result<()> {
                Call::new::<T>(&Self::NAME, keys.arg(), $segments, order)?.pairs(
                    values.arg(),
                    Target::Given(out_keys.arg()),
                    Target::Given(out_values.arg()),
                )
            }
        });
    };
    (@forms $name:ident { $into:item }) => {
        #[doc = concat!("The other forms of [`", stringify!($name), "()`].")]
        #[allow(non_camel_case_types)]
        pub struct $name {}

        impl $name {
            const NAME: FaultSource = FaultSource::named(stringify!($name));

            $into

            /// Loads the kernels of every key type on the current device, so that no call has to.
            pub fn preload() -> Result<()> {
                gpu::preload()
            }
        }
    };
}

sorts! {
    |axis: isize| Segments::Axis(axis);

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
    fn sort;

    /// The positions along an axis of the keys that [`sort()`] puts first, second, and so on.
    fn argsort;

    /// Sorts `keys` along an axis as [`sort()`] does, and moves each of `values` with its key.
    fn sort_by_key;
}

sorts! {
    |offsets: impl Offsets| Segments::Offsets(offsets.arg());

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
    fn segmented_sort;

    /// The positions of the keys that [`segmented_sort()`] puts first, second, and so on, counted
    /// from the start of each segment. A key outside every segment has position 0.
    fn segmented_argsort;

    /// Sorts each segment of `keys` as [`segmented_sort()`] does, and moves each of `values` with
    /// its key.
    fn segmented_sort_by_key;
}
