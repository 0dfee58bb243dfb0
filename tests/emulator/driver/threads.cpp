// A thread runs until it waits for others. Barriers and collectives count only threads that have
// not ended, as on Volta and later.
#include "threads.h"

namespace emulator {
namespace {

template <class Visit>
void for_each_lane(unsigned mask, Visit visit) {
  for (; mask != 0; mask &= mask - 1) visit(__builtin_ctz(mask));
}

void wait(Thread& thread) {
  thread.fiber.suspend([&] { resume_another(*thread.block); });
}

void settle_barrier(Block& block) {
  if (block.at_barrier.size() < block.alive) return;
  block.counted_votes = block.votes, block.votes = {};
  block.synced = ++running->clock;
  block.paused.swap(block.at_barrier);
  ++running->events;
}

// Completes the collective that `waiter` is in, if all its lanes have come.
void settle_collective(const Thread& waiter) {
  Block& block = *waiter.block;
  Warp& warp = block.warps[waiter.number / warp_threads];
  const unsigned lanes = waiter.mask & warp.alive;
  if (lanes & ~warp.waiting) return;

  Thread* threads[warp_threads];
  unsigned long long values[warp_threads];
  unsigned ballot = 0;
  bool together = true;
  for_each_lane(lanes, [&](int lane) {
    const Thread& thread = *(threads[lane] = &block.threads[waiter.number / warp_threads * warp_threads + lane]);
    together &= thread.kind == waiter.kind && thread.mask == waiter.mask;
    values[lane] = thread.value;
    ballot |= unsigned(thread.value & 1) << lane;
  });
  if (!together) return;

  for_each_lane(lanes, [&](int lane) {
    Thread& thread = *threads[lane];
    if (waiter.kind == Collective::shuffle) {
      thread.value = lanes >> thread.source & 1 ? values[thread.source] : running->noise.below(~0u);
    } else if (waiter.kind == Collective::match) {
      thread.value = 0;
      for_each_lane(lanes, [&](int other) { thread.value |= unsigned(values[other] == values[lane]) << other; });
    } else {
      thread.value = ballot;
    }
    block.ready.push_back(&thread);
  });
  // Shuffles and votes do not order accesses to memory.
  if (waiter.kind == Collective::sync) warp.synced = ++running->clock;
  warp.waiting &= ~lanes;
  ++running->events;
}

[[noreturn]] void live() {
  running->launch->function->kernel->run(running->parameters.data());

  const Thread& thread = *running->thread;
  Block& block = *thread.block;
  Warp& warp = block.warps[thread.number / warp_threads];
  warp.alive &= ~(1u << lane());
  --block.alive;
  ++running->events;
  for_each_lane(warp.waiting, [&](int other) {
    if (warp.waiting >> other & 1) settle_collective(block.threads[thread.number - lane() + other]);
  });
  settle_barrier(block);
  resume_another(block);
}

}  // namespace

Thread::Thread(Block* block, unsigned number) : fiber(live, number), block(block), number(number) {}

void resume_another(Block& block) {
  if (block.ready.empty()) _longjmp(running->scheduler, 1);
  Thread*& chosen = block.ready[running->noise.below(block.ready.size())];
  running->thread = chosen;
  chosen = block.ready.back();
  block.ready.pop_back();
  running->thread->fiber.resume();
}

Index thread_index() { return running->thread->index; }
Index block_index() { return running->thread->block->index; }
Index block_size() { return running->launch->block; }
Index grid_size() { return running->launch->grid; }
unsigned lane() { return running->thread->number % warp_threads; }

Votes barrier(bool vote, int line) {
  Thread& thread = *running->thread;
  Block& block = *thread.block;
  if (!block.at_barrier.empty() && block.barrier_line != line) {
    fail("is at another barrier than that of line " + std::to_string(block.barrier_line), __builtin_return_address(0));
  }
  block.barrier_line = line;
  ++(vote ? block.votes.yes : block.votes.no);
  block.at_barrier.push_back(&thread);
  settle_barrier(block);
  wait(thread);
  return block.counted_votes;
}

unsigned long long exchange(Collective kind, unsigned mask, unsigned long long value, unsigned source) {
  Thread& thread = *running->thread;
  if (!(mask >> lane() & 1)) fail("is not in its collective's mask", __builtin_return_address(0));
  thread.kind = kind, thread.mask = mask, thread.value = value, thread.source = source % warp_threads;
  thread.block->warps[thread.number / warp_threads].waiting |= 1u << lane();
  settle_collective(thread);
  wait(thread);
  return thread.value;
}

void pause() {
  Thread& thread = *running->thread;
  thread.block->paused.push_back(&thread);
  wait(thread);
}

void trap() { fail("traps", __builtin_return_address(0)); }

}  // namespace emulator
