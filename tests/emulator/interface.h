// What compiled kernels and the emulated driver know of each other.
#pragma once

namespace emulator {

// An H100's limit for one block.
constexpr unsigned max_shared_bytes = 227 << 10;

struct Index {
  unsigned x, y, z;
};

// A kernel. Its module exports it as `emulated_<name>`.
struct Kernel {
  void (*run)(void* const* parameters);
  const unsigned* parameter_bytes;  // ends with a zero
};

enum class Collective { sync, shuffle, ballot, match };

// These never change for a thread.
__attribute__((const)) Index thread_index();
__attribute__((const)) Index block_index();
__attribute__((const)) Index block_size();
__attribute__((const)) Index grid_size();
__attribute__((const)) unsigned lane();

struct Votes {
  int yes, no;
};

// Waits for the block's other threads, which must be at the same line of the source.
Votes barrier(bool vote, int line);

// Waits for the lanes in `mask`. A shuffle gets the value of lane `source`.
unsigned long long exchange(Collective kind, unsigned mask, unsigned long long value, unsigned source);

// Lets other threads and blocks run.
void pause();

// Ends the launch with an error.
[[noreturn]] void trap();

}  // namespace emulator
