// Checks each access to memory. Kernels are compiled to call these functions of GCC's sanitizers.
#include "grid.h"

namespace emulator {
namespace {

enum class Access { read, write, atomic };

// Whether another thread of the block made `touch`, with no barrier since.
bool is_concurrent(Touches::Touch touch, const Thread& thread) {
  const Block& block = *thread.block;
  if (touch.clock < block.synced || touch.slot != block.slot || touch.thread == thread.number) return false;
  const unsigned warp = thread.number / warp_threads;
  return touch.thread / warp_threads != warp || touch.clock >= block.warps[warp].synced;
}

[[noreturn]] void fail_race(const char* mine, Touches::Touch touch, const char* theirs, const void* code) {
  fail(std::string(mine) + " shared memory that thread " + std::to_string(touch.thread) + " " + theirs +
           " with no barrier between",
       code);
}

void check_shared(Access access, const char* address, size_t bytes, const void* code) {
  Grid& grid = *running;
  const Thread& thread = *grid.thread;
  const Span dynamic = grid.shared.dynamic;
  if (dynamic.holds(address) && address + bytes > dynamic.begin + grid.launch->shared_bytes) {
    fail("goes past its " + std::to_string(grid.launch->shared_bytes) + " bytes of dynamic shared memory", code);
  }
  const Touches::Touch now{grid.clock, uint16_t(thread.block->slot), uint16_t(thread.number)};
  const char* const verb = access == Access::read ? "reads" : "writes";
  for (Touches *byte = &grid.touches[address - grid.shared.all.begin], *end = byte + bytes; byte < end; ++byte) {
    if (is_concurrent(byte->write, thread)) fail_race(verb, byte->write, "wrote", code);
    if (access == Access::write) {
      if (is_concurrent(byte->read, thread)) fail_race(verb, byte->read, "read", code);
      byte->write = now;
    } else if (access == Access::read && !is_concurrent(byte->read, thread)) {
      byte->read = now;
    }
  }
}

inline void check(Access access, const volatile void* address, size_t bytes, const void* code) {
  if (!running) return;
  // Here threads talk to each other, so here their order matters.
  if (access == Access::atomic && running->noise.below(8) == 0) pause();
  const auto* first = static_cast<const char*>(const_cast<const void*>(address));
  if (running->shared.all.holds(first)) check_shared(access, first, bytes, code);
}

}  // namespace
}  // namespace emulator

#define CHECK(access, address, bytes) \
  emulator::check(emulator::Access::access, address, bytes, __builtin_return_address(0))

#define ACCESSES(bytes)                                                      \
  void __tsan_read##bytes(void* at) { CHECK(read, at, bytes); }              \
  void __tsan_write##bytes(void* at) { CHECK(write, at, bytes); }            \
  void __tsan_volatile_read##bytes(void* at) { CHECK(atomic, at, bytes); }   \
  void __tsan_volatile_write##bytes(void* at) { CHECK(atomic, at, bytes); }

#define UPDATE(bits, name, builtin)                                                        \
  uint##bits##_t __tsan_atomic##bits##_##name(uint##bits##_t* at, uint##bits##_t x, int) { \
    return CHECK(atomic, at, bits / 8), builtin(at, x, __ATOMIC_SEQ_CST);                  \
  }

#define ATOMICS(bits)                                                                                  \
  UPDATE(bits, store, __atomic_exchange_n)                                                             \
  UPDATE(bits, exchange, __atomic_exchange_n)                                                          \
  UPDATE(bits, fetch_add, __atomic_fetch_add)                                                          \
  uint##bits##_t __tsan_atomic##bits##_load(uint##bits##_t* at, int) {                                 \
    return CHECK(atomic, at, bits / 8), __atomic_load_n(at, __ATOMIC_SEQ_CST);                         \
  }                                                                                                    \
  bool __tsan_atomic##bits##_compare_exchange_strong(uint##bits##_t* at, uint##bits##_t* expected,     \
                                                     uint##bits##_t x, int, int) {                     \
    CHECK(atomic, at, bits / 8);                                                                       \
    return __atomic_compare_exchange_n(at, expected, x, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);    \
  }

extern "C" {

ACCESSES(1) ACCESSES(2) ACCESSES(4) ACCESSES(8) ACCESSES(16)
ATOMICS(8) ATOMICS(16) ATOMICS(32) ATOMICS(64)

void __tsan_init() {}
void __tsan_atomic_thread_fence(int) { emulator::pause(); }
void __tsan_read_range(void* at, size_t bytes) { CHECK(read, at, bytes); }
void __tsan_write_range(void* at, size_t bytes) { CHECK(write, at, bytes); }

void __ubsan_handle_type_mismatch_v1() { emulator::fail("uses a misaligned address", __builtin_return_address(0)); }
}
