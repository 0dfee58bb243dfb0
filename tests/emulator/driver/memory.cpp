#include "memory.h"

#include <signal.h>
#include <unistd.h>

#include <map>
#include <mutex>

#include "grid.h"

namespace emulator {
namespace {

constexpr size_t alignment = 256;

struct Heap {
  std::mutex mutex;
  std::map<const char*, Span> mappings;  // by the allocation's address
  size_t bytes = 0;
};

Heap& heap = *new Heap;
struct sigaction displaced_handler;

void on_fault(int signal, siginfo_t*, void*) {
  if (running) fail("touches memory outside every allocation");
  // Not a kernel's fault. It recurs on return, for the handler that was there before.
  sigaction(signal, &displaced_handler, nullptr);
}

__attribute__((constructor)) void catch_faults() {
  struct sigaction handler = {};
  handler.sa_sigaction = on_fault;
  handler.sa_flags = SA_SIGINFO | SA_NODEFER | SA_ONSTACK;
  sigaction(SIGSEGV, &handler, &displaced_handler);
}

size_t round_up(size_t bytes, size_t unit) { return (bytes + unit - 1) / unit * unit; }

}  // namespace

char* allocate(size_t bytes) {
  const size_t page = sysconf(_SC_PAGESIZE), inner = round_up(bytes, page);
  void* const mapped = mmap(nullptr, inner + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) return nullptr;
  const Span mapping{static_cast<char*>(mapped), static_cast<char*>(mapped) + inner + 2 * page};
  if (mprotect(mapping.begin + page, inner, PROT_READ | PROT_WRITE) != 0) {
    munmap(mapped, mapping.size());
    return nullptr;
  }
  static thread_local Noise noise;
  noise.fill(mapping.begin + page, inner);

  char* const address = mapping.end - page - round_up(bytes, alignment);
  const std::lock_guard guard(heap.mutex);
  heap.mappings[address] = mapping;
  heap.bytes += mapping.size();
  return address;
}

bool release(void* address) {
  const std::lock_guard guard(heap.mutex);
  const auto found = heap.mappings.extract(static_cast<char*>(address));
  if (!found) return false;
  heap.bytes -= found.mapped().size();
  return munmap(found.mapped().begin, found.mapped().size()) == 0;
}

bool is_allocated(const void* address) {
  const std::lock_guard guard(heap.mutex);
  auto after = heap.mappings.upper_bound(static_cast<const char*>(address));
  return after != heap.mappings.begin() && (--after)->second.holds(static_cast<const char*>(address));
}

size_t allocated_bytes() {
  const std::lock_guard guard(heap.mutex);
  return heap.bytes;
}

}  // namespace emulator
