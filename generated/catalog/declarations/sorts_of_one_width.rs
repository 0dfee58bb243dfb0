raw_kernel! {
    source = "#include \"ks/sort/sort.cuh\"";
    unsafe fn sort_tiny_$bits(job: Job, name = "sort_tiny<ks::u$bits>");
    unsafe fn sort_few_$bits(job: Job, name = "sort_short<ks::u$bits, FEW_ITEMS>");
    unsafe fn sort_many_$bits(job: Job, name = "sort_short<ks::u$bits, MANY_ITEMS>");
    unsafe fn count_digits_$bits(job: Job, name = "count_digits<ks::u$bits>");
    unsafe fn pass_0_$bits(job: Job, name = "radix_pass<ks::u$bits, 0>");
    unsafe fn pass_4_$bits(job: Job, name = "radix_pass<ks::u$bits, 4>");
    unsafe fn pass_8_$bits(job: Job, name = "radix_pass<ks::u$bits, 8>");
}

fn kernels_$bits() -> Kernels {
    Kernels {
        key_bytes: size_of::<u$bits>(),
        sort_tiny: variant::<sort_tiny_$bits>(),
        sort_few: variant::<sort_few_$bits>(),
        sort_many: variant::<sort_many_$bits>(),
        count_digits: variant::<count_digits_$bits>(),
        radix_passes: [variant::<pass_0_$bits>(), variant::<pass_4_$bits>(), variant::<pass_8_$bits>()],
        gather_bytes: variant::<gather_bytes>(),
        gather_words: variant::<gather_words>(),
    }
}

