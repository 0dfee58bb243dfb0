// The instructions that only sm_90a has, and those that serve them. They have no plain twins.
#pragma once
#include "ks/tensor/hardware.cuh"

#ifdef __CUDA_ARCH_FEAT_SM90_ALL
namespace ks::tensor {

// A barrier in shared memory. A phase ends once all have arrived and the expected bytes have come.
struct Barrier {
  u32 address;

  KS_FN void initialise(int arrivals) const {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(address), "r"(arrivals) : "memory");
  }

  KS_FN void arrive() const { asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(address) : "memory"); }

  KS_FN void arrive_expecting(int bytes) const {
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(address), "r"(bytes) : "memory");
  }

  // Waits while the phase in progress has this parity.
  KS_FN void await(u32 parity) const {
    asm volatile(
        "{ .reg .pred over;\n"
        "  again: mbarrier.try_wait.parity.shared::cta.b64 over, [%0], %1;\n"
        "  @!over bra again; }" ::"r"(address), "r"(parity)
        : "memory");
  }
};

// Shows this thread's new barriers to the copy engine.
KS_FN void publish_barriers() { asm volatile("fence.proxy.async.shared::cta;" ::: "memory"); }

// Orders the copy engine's reads of global memory after the writes that this thread made or saw.
KS_FN void publish_writes() { asm volatile("fence.proxy.async.global;" ::: "memory"); }

KS_FN u32 load_acquiring(const u32* global) {
  u32 word;
  asm volatile("ld.acquire.gpu.global.u32 %0, [%1];" : "=r"(word) : "l"(global) : "memory");
  return word;
}

// Lets the next kernel's blocks take each multiprocessor as it falls free. They still wait for this
// kernel's end before they touch memory.
KS_FN void admit_later_kernels() { asm volatile("griddepcontrol.launch_dependents;"); }

KS_FN void prefetch_map(const void* map) { asm volatile("prefetch.tensormap [%0];" ::"l"(map) : "memory"); }

// Has the copy engine bring one box of a tensor map, with zeros for what lies outside the tensor.
KS_FN void copy_box(u32 shared, const void* map, int inner, int outer, const int (&batch)[3], Barrier done) {
  asm volatile(
      "cp.async.bulk.tensor.5d.shared::cluster.global.mbarrier::complete_tx::bytes "
      "[%0], [%1, {%2, %3, %4, %5, %6}], [%7];" ::"r"(shared),
      "l"(map), "r"(inner), "r"(outer), "r"(batch[0]), "r"(batch[1]), "r"(batch[2]), "r"(done.address)
      : "memory");
}

// A group of four warps gives up registers, or waits for more.
template <int Registers>
KS_FN void shrink_registers() {
  asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(Registers));
}

template <int Registers>
KS_FN void grow_registers() {
  asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(Registers));
}

// Describes boxes of 64 lines of 128 bytes, one after another, as the copy engine shuffles them.
KS_FN u64 describe_boxes(u32 shared) {
  constexpr u64 between_boxes = 64 * 128, between_eight_lines = 8 * 128, shuffled_by_128 = 1;
  return shared >> 4 | between_boxes >> 4 << 16 | between_eight_lines >> 4 << 32 | shuffled_by_128 << 62;
}

KS_FN void open_products() { asm volatile("wgmma.fence.sync.aligned;" ::: "memory"); }
KS_FN void close_products() { asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory"); }

// Waits for all but the latest `Pending` groups of products.
template <int Pending>
KS_FN void await_products() {
  asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(Pending) : "memory");
}

#define KS_SUMS_64 \
  "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, " \
  "%16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31"
#define KS_SUMS_128 KS_SUMS_64 \
  ", %32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47, " \
  "%48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63"
#define KS_SUMS_192 KS_SUMS_128 \
  ", %64, %65, %66, %67, %68, %69, %70, %71, %72, %73, %74, %75, %76, %77, %78, %79, " \
  "%80, %81, %82, %83, %84, %85, %86, %87, %88, %89, %90, %91, %92, %93, %94, %95"
#define KS_SUMS_256 KS_SUMS_192 \
  ", %96, %97, %98, %99, %100, %101, %102, %103, %104, %105, %106, %107, %108, %109, %110, %111, " \
  "%112, %113, %114, %115, %116, %117, %118, %119, %120, %121, %122, %123, %124, %125, %126, %127"
#define KS_FOUR(k) "+f"(sums[k]), "+f"(sums[k + 1]), "+f"(sums[k + 2]), "+f"(sums[k + 3])
#define KS_SIXTEEN(k) KS_FOUR(k), KS_FOUR(k + 4), KS_FOUR(k + 8), KS_FOUR(k + 12)
#define KS_OPERANDS_64 KS_SIXTEEN(0), KS_SIXTEEN(16)
#define KS_OPERANDS_128 KS_OPERANDS_64, KS_SIXTEEN(32), KS_SIXTEEN(48)
#define KS_OPERANDS_192 KS_OPERANDS_128, KS_SIXTEEN(64), KS_SIXTEEN(80)
#define KS_OPERANDS_256 KS_OPERANDS_192, KS_SIXTEEN(96), KS_SIXTEEN(112)
#define KS_PRODUCT(width, depth, type, factors, layouts)                                                   \
  asm volatile("wgmma.mma_async.sync.aligned.m64n" #width depth ".f32." type "." type " {" KS_SUMS_##width \
               "}, " factors ", 1, 1, 1" layouts ";"                                                       \
               : KS_OPERANDS_##width                                                                       \
               : "l"(a), "l"(b), "n"(int(!RowsDepthMajor)), "n"(int(!ColumnsDepthMajor)))
#define KS_PRODUCT_OF(width, factors, layouts)                                                           \
  if constexpr (Width == width && sizeof(T) == 4) KS_PRODUCT(width, "k8", "tf32", factors, "");          \
  else if constexpr (Width == width && is_bfloat16<T>) KS_PRODUCT(width, "k16", "bf16", factors, layouts); \
  else if constexpr (Width == width) KS_PRODUCT(width, "k16", "f16", factors, layouts)

// Four warps start to add the product of 64 rows and `Width` columns, 32 bytes deep, to `sums`.
template <class T, int Width, bool RowsDepthMajor, bool ColumnsDepthMajor>
KS_FN void start_product(u64 a, u64 b, float* sums) {
  KS_PRODUCT_OF(64, "%32, %33", ", %34, %35");
  KS_PRODUCT_OF(128, "%64, %65", ", %66, %67");
  KS_PRODUCT_OF(192, "%96, %97", ", %98, %99");
  KS_PRODUCT_OF(256, "%128, %129", ", %130, %131");
}

// Keeps the compiler from moving any use of `sums` across this point.
KS_FN void hold(float (&sums)[128]) { asm volatile("" : KS_OPERANDS_256 : : "memory"); }

#undef KS_SUMS_64
#undef KS_SUMS_128
#undef KS_SUMS_192
#undef KS_SUMS_256
#undef KS_FOUR
#undef KS_SIXTEEN
#undef KS_OPERANDS_64
#undef KS_OPERANDS_128
#undef KS_OPERANDS_192
#undef KS_OPERANDS_256
#undef KS_PRODUCT
#undef KS_PRODUCT_OF

}  // namespace ks::tensor
#endif
