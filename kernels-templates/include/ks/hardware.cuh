// The instructions that C++ cannot ask for. Each has a plain twin with the same effect, which is
// what the tests' emulator runs.
#pragma once
#include "ks/base.cuh"
#include "ks/ptx.cuh"

namespace ks {

// From Hopper on, the runtime lets a kernel start before the one ahead of it in the stream has
// flushed its writes, which makes the launch cheaper. This waits for them, so every schedule's entry
// point does it before it touches global memory.
KS_FN void await_earlier_kernels() {
#ifdef __CUDA_ARCH__
  asm volatile(KS_PTX_SINCE(90, "griddepcontrol.wait;", "") ::: "memory");
#endif
}

// `atomicInc` that also acquires and releases. `__threadfence` is sequentially consistent, and slower.
KS_FN u32 increment_in_order(u32* counter, u32 last) {
  u32 before;
#ifdef __CUDA_ARCH__
  asm volatile("atom.acq_rel.gpu.inc.u32 %0, [%1], %2;" : "=r"(before) : "l"(counter), "r"(last) : "memory");
#else
  __threadfence();
  before = atomicInc(counter, last);
  __threadfence();
#endif
  return before;
}

KS_FN void store_relaxed(u64* global, u64 word) {
#ifdef __CUDA_ARCH__
  asm volatile("st.relaxed.gpu.global.u64 [%0], %1;" : : "l"(global), "l"(word) : "memory");
#else
  *static_cast<volatile u64*>(global) = word;
#endif
}

KS_FN u64 load_relaxed(const u64* global) {
#ifdef __CUDA_ARCH__
  u64 word;
  asm volatile("ld.relaxed.gpu.global.u64 %0, [%1];" : "=l"(word) : "l"(global) : "memory");
  return word;
#else
  return *static_cast<const volatile u64*>(global);
#endif
}

// Starts a copy of 16 aligned bytes from global to shared memory.
KS_FN void copy_async(char* shared, const char* global) {
#ifdef __CUDA_ARCH__
  asm volatile(KS_PTX_SINCE(80, "cp.async.cg.shared.global [%0], [%1], 16;",
                            "{ .reg .b32 a, b, c, d; ld.global.v4.b32 {a, b, c, d}, [%1];"
                            "  st.shared.v4.b32 [%0], {a, b, c, d}; }")
               :
               : "r"(u32(__cvta_generic_to_shared(shared))), "l"(__cvta_generic_to_global(global))
               : "memory");
#else
  *reinterpret_cast<uint4*>(shared) = *reinterpret_cast<const uint4*>(global);
#endif
}

// The same through the first-level cache, which joins the halves of a sector that two threads ask for.
KS_FN void copy_cached_async(char* shared, const char* global) {
#ifdef __CUDA_ARCH__
  asm volatile(KS_PTX_SINCE(80, "cp.async.ca.shared.global [%0], [%1], 16;",
                            "{ .reg .b32 a, b, c, d; ld.global.v4.b32 {a, b, c, d}, [%1];"
                            "  st.shared.v4.b32 [%0], {a, b, c, d}; }")
               : : "r"(u32(__cvta_generic_to_shared(shared))), "l"(__cvta_generic_to_global(global)) : "memory");
#else
  copy_async(shared, global);
#endif
}

// The same for one element, of 4 or 8 bytes and aligned to that.
template <int Bytes>
KS_FN void copy_element_async(char* shared, const char* global) {
#ifdef __CUDA_ARCH__
  const u32 to = u32(__cvta_generic_to_shared(shared));
  if constexpr (Bytes == 4) {
    asm volatile(KS_PTX_SINCE(80, "cp.async.ca.shared.global [%0], [%1], 4;",
                              "{ .reg .b32 a; ld.global.b32 a, [%1]; st.shared.b32 [%0], a; }")
                 : : "r"(to), "l"(__cvta_generic_to_global(global)) : "memory");
  } else {
    asm volatile(KS_PTX_SINCE(80, "cp.async.ca.shared.global [%0], [%1], 8;",
                              "{ .reg .b64 a; ld.global.b64 a, [%1]; st.shared.b64 [%0], a; }")
                 : : "r"(to), "l"(__cvta_generic_to_global(global)) : "memory");
  }
#else
  __builtin_memcpy(shared, global, Bytes);
#endif
}

// Waits for this thread's copies.
KS_FN void await_own_copies() {
#ifdef __CUDA_ARCH__
  asm volatile(KS_PTX_SINCE(80, "cp.async.wait_all;", "") ::: "memory");
#endif
}

// Asks the second-level cache for a line.
KS_FN void prefetch_line([[maybe_unused]] const void* global) {
#ifdef __CUDA_ARCH__
  asm volatile("prefetch.global.L2 [%0];" : : "l"(global));
#endif
}

// The same for a range, where one instruction can.
KS_FN void prefetch_range([[maybe_unused]] const char* first, [[maybe_unused]] int bytes) {
#ifdef __CUDA_ARCH__
  const int skipped = -int(u64(first) % 16) & 15, whole = (bytes - skipped) & -16;
  if (whole <= 0) return;
  asm volatile(KS_PTX_SINCE(90, "cp.async.bulk.prefetch.L2.global [%0], %1;", "") : : "l"(first + skipped), "r"(whole));
#endif
}

// Has an address computed once, here. The compiler would redo the sum for each access.
template <bool IsGlobal = true, class T>
KS_FN T* computed_once(T* address) {
#ifdef __CUDA_ARCH__
  asm("" : "+l"(address));
  if constexpr (IsGlobal) __builtin_assume(__isGlobal(address));
#endif
  return address;
}

// The opposite: what follows from the value cannot be computed ahead of the loop that this stands in,
// where it would crowd the rest of that loop out of its registers.
KS_FN int afresh(int value) {
#ifdef __CUDA_ARCH__
  asm volatile("" : "+r"(value));
#endif
  return value;
}

// The lanes whose `byte` equals this lane's. The match instruction takes a step for each distinct
// value, so eight votes are faster. `ones` is ~0, from where the compiler cannot see it: the
// complements then go to the multipliers, and leave the busy integer units to the votes.
KS_FN u32 lanes_with_same(u32 byte, u32 ones) {
#ifdef __CUDA_ARCH__
  u32 agree[8];
  KS_UNROLL for (int bit = 0; bit < 8; ++bit) {
    asm volatile(
        "{ .reg .pred set; .reg .b32 masked;\n"
        "  and.b32 masked, %1, %2;\n"
        "  setp.ne.u32 set, masked, 0;\n"
        "  vote.sync.ballot.b32 %0, set, 0xffffffff;\n"
        "  @!set mad.lo.s32 %0, %0, %3, %3; }"
        : "=&r"(agree[bit])
        : "r"(byte), "r"(1u << bit), "r"(ones));
  }
  u32 same = agree[0];
  KS_UNROLL for (int bit = 1; bit < 7; bit += 2) {
    asm("lop3.b32 %0, %0, %1, %2, 0x80;" : "+r"(same) : "r"(agree[bit]), "r"(agree[bit + 1]));
  }
  return same & agree[7];
#else
  return __match_any_sync(~0u, byte) & ones;
#endif
}

}  // namespace ks
