// A launch in progress. A few blocks are resident at a time, and each of their threads is a fiber.
#pragma once
#include <deque>
#include <string>
#include <vector>

#include "fiber.h"
#include "module.h"
#include "noise.h"

namespace emulator {

constexpr unsigned warp_threads = 32, max_block_threads = 1024;

struct Launch {
  const Function* function;
  Index grid, block;
  unsigned shared_bytes;
  // Whether every block is resident from the start.
  bool is_cooperative;
  std::vector<std::vector<char>> parameters;
};

// Runs the launch to its end on the calling thread. Returns what went wrong, or nothing.
std::string run(const Launch& launch);

// Counts barriers of every kind, to tell which accesses one of them separates.
using Clock = uint32_t;

struct Block;

struct Thread {
  Fiber fiber;
  Block* block;
  unsigned number;
  Index index = {};

  // The collective that it waits in. `value` goes in, and the result comes out.
  Collective kind = {};
  unsigned mask = 0, source = 0;
  unsigned long long value = 0;

  Thread(Block* block, unsigned number);
};

struct Warp {
  unsigned alive, waiting;  // masks of lanes
  Clock synced;
};

struct Block {
  unsigned slot;  // among the resident blocks
  Index index;
  std::deque<Thread> threads;
  Warp warps[max_block_threads / warp_threads];
  unsigned alive = 0;

  std::vector<Thread*> ready;
  std::vector<Thread*> paused;  // until the block's next turn
  std::vector<Thread*> at_barrier;
  int barrier_line;
  Votes votes, counted_votes;
  Clock synced;

  std::vector<char> shared;  // while another block's is in place
};

// The last write and an unsynchronised read of one byte of shared memory.
struct Touches {
  struct Touch {
    Clock clock;
    uint16_t slot, thread;
  } write, read;
};

// One for each thread of the process that launches kernels.
struct Grid {
  const Launch* launch;
  std::vector<void*> parameters;
  SharedSpace shared;
  std::vector<Touches> touches;

  static constexpr unsigned resident_blocks = 4;
  std::deque<Block> blocks;
  Thread* thread;  // the one that is running

  Clock clock = 0;
  unsigned long long events = 0;  // that show that the launch is getting on
  Noise noise;
  jmp_buf scheduler;
  std::string error;
  const void* error_code;
};

// The grid whose fiber is running, if any is.
extern __thread __attribute__((tls_model("initial-exec"))) Grid* running;

// Abandons the running launch. `code` is the instruction at fault, if one is.
[[noreturn]] void fail(const std::string& problem, const void* code = nullptr);

}  // namespace emulator
