//! The sorts' public functions. They are defined beside their kernels, whose table is `WIDTHS`.

/// Defines `Keys`, which is `Listed` for the types that may be sorted: these, or with `..` all.
#[doc(hidden)]
#[macro_export]
macro_rules! __keys {
    (..) => {
        pub enum Keys {}
        impl<T> $crate::__private::absent::Listed<T> for Keys {}
    };
    ($($key:ty),*) => {
        pub enum Keys {}
        $(impl $crate::__private::absent::Listed<$key> for Keys {})*
    };
}

/// Defines sorts of `keys`, `positions` or `pairs`, along an `axis` or between `offsets`.
#[doc(hidden)]
#[macro_export]
macro_rules! __sorts {
    ($($(#[$doc:meta])* pub fn $name:ident($what:ident, $within:ident);)*) => {$(
        sorts!(@$within $what $(#[$doc])* $name);

        #[doc = concat!("The other forms of [`", stringify!($name), "()`].")]
        #[allow(non_camel_case_types, missing_copy_implementations, missing_debug_implementations)]
        pub struct $name {}

        impl $name {
            #[inline]
            fn call<'a, T: SortKey>(
                keys: &'a impl kernsmith::ArrayInput<T>,
                segments: Segments<kernsmith::__private::Arg<'a>>,
                order: Order,
            ) -> kernsmith::Result<Call<'a>> {
                use kernsmith::__private::composite::FaultSource;
                const NAME: &FaultSource = &FaultSource::named(stringify!($name));
                // SAFETY: the keys and the kernels are both for `T`.
                unsafe {
                    Call::new::<T>(NAME, const { for_key::<T>(WIDTHS) }, keys.arg(), segments, order)
                }
            }

            /// For the functions that are built on a sort.
            #[allow(dead_code)]
            pub(crate) const fn kernels<T>() -> fn() -> Kernels {
                const { for_key::<T>(WIDTHS) }
            }

            /// Loads the kernels of every key type on the current device, so that no call has to.
            pub fn preload() -> kernsmith::Result<()> {
                preload(WIDTHS)
            }
        }

        impl<Types> kernsmith::__private::Decided<Types> for $name {}

        // SAFETY: this is one of the sort's kernels for that type.
        unsafe impl<T: SortKey> kernsmith::Compiled<(T,)> for $name
        where
            Keys: $crate::__private::absent::Listed<T>,
        {
            fn variant() -> &'static kernsmith::__private::Variant {
                (const { for_key::<T>(WIDTHS) })().sort_tiny
            }
        }
    )*};

    (@axis $what:ident $($head:tt)*) => {
        sorts!(@$what |axis: isize| Segments::Axis(axis); $($head)*);
    };
    (@offsets $what:ident $($head:tt)*) => {
        sorts!(@$what |offsets: impl kernsmith::Offsets| Segments::Offsets(offsets.arg()); $($head)*);
    };
    (@keys $($rest:tt)*) => {
        sorts!(@single keys T, "Writes the sorted keys into `out`, which has the shape of `x`." $($rest)*);
    };
    (@positions $($rest:tt)*) => {
        sorts!(@single positions i64, "Writes the positions into `out`, which has the shape of `x`." $($rest)*);
    };

    (
        @single $method:ident $result:ty, $into_doc:literal
        |$within:ident: $within_type:ty| $segments:expr; $(#[$doc:meta])* $name:ident
    ) => {
        $(#[$doc])*
        pub fn $name<T: SortKey>(
            x: impl kernsmith::ArrayInput<T>,
            $within: $within_type,
            order: Order,
        ) -> kernsmith::Result<kernsmith::Array<$result>>
        where
            $name: kernsmith::Compiled<(T,)>,
        {
            let mut out = kernsmith::__private::Allocated::default();
            $name::call(&x, $segments, order)?.$method(Target::New(&mut out))?;
            // SAFETY: the call allocated elements of this type, and succeeded.
            unsafe { out.finish() }
        }

        impl $name {
            #[doc = $into_doc]
            pub fn into<T: SortKey>(
                x: impl kernsmith::ArrayInput<T>,
                $within: $within_type,
                order: Order,
                mut out: impl kernsmith::Output<$result>,
            ) -> kernsmith::Result<()>
            where
                $name: kernsmith::Compiled<(T,)>,
            {
                Self::call(&x, $segments, order)?.$method(Target::Given(out.arg()))
            }
        }
    };

    (@pairs |$within:ident: $within_type:ty| $segments:expr; $(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        pub fn $name<T: SortKey, V: kernsmith::Element>(
            keys: impl kernsmith::ArrayInput<T>,
            values: impl kernsmith::ArrayInput<V>,
            $within: $within_type,
            order: Order,
        ) -> kernsmith::Result<(kernsmith::Array<T>, kernsmith::Array<V>)>
        where
            $name: kernsmith::Compiled<(T,)>,
        {
            let (mut out_keys, mut out_values) = Default::default();
            $name::call(&keys, $segments, order)?
                .pairs(values.arg(), Target::New(&mut out_keys), Target::New(&mut out_values))?;
            // SAFETY: the call allocated keys and values, and succeeded.
            unsafe { Ok((out_keys.finish()?, out_values.finish()?)) }
        }

        impl $name {
            /// Writes the sorted pairs into two outputs, which have the shape of `keys`.
            pub fn into<T: SortKey, V: kernsmith::Element>(
                keys: impl kernsmith::ArrayInput<T>,
                values: impl kernsmith::ArrayInput<V>,
                $within: $within_type,
                order: Order,
                mut out_keys: impl kernsmith::Output<T>,
                mut out_values: impl kernsmith::Output<V>,
            ) -> kernsmith::Result<()>
            where
                $name: kernsmith::Compiled<(T,)>,
            {
                Self::call(&keys, $segments, order)?.pairs(
                    values.arg(),
                    Target::Given(out_keys.arg()),
                    Target::Given(out_values.arg()),
                )
            }
        }
    };
}
