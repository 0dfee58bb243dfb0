// Starts blocks in order, as a GPU does, and gives the resident ones turns at random.
#include "grid.h"

#include <array>
#include <memory>

#include "threads.h"

namespace emulator {

__thread Grid* running;

namespace {

// After this many turns in which threads only pause, they are taken to wait for ever.
constexpr unsigned max_idle_turns = 1 << 18;

uint64_t volume(Index size) { return uint64_t(size.x) * size.y * size.z; }

Index unravel(uint64_t number, Index size) {
  return {unsigned(number % size.x), unsigned(number / size.x % size.y), unsigned(number / size.x / size.y)};
}

// The static variables on either side of dynamic shared memory, and what the launch has of that.
std::array<Span, 2> used_shared(const Grid& grid) {
  const auto& [all, dynamic] = grid.shared;
  return {{{all.begin, dynamic.begin + grid.launch->shared_bytes}, {dynamic.end, all.end}}};
}

void save_shared(const Grid& grid, Block& block) {
  block.shared.clear();
  for (Span span : used_shared(grid)) block.shared.insert(block.shared.end(), span.begin, span.end);
}

void restore_shared(const Grid& grid, const Block& block) {
  const char* from = block.shared.data();
  for (Span span : used_shared(grid)) memcpy(span.begin, from, span.size()), from += span.size();
}

void start(Grid& grid, Block& block, uint64_t number) {
  const Launch& launch = *grid.launch;
  block.index = unravel(number, launch.grid);
  block.alive = volume(launch.block);
  block.synced = ++grid.clock;
  block.votes = {};
  block.ready.clear(), block.paused.clear(), block.at_barrier.clear(), block.shared.clear();
  std::fill(std::begin(block.warps), std::end(block.warps), Warp{});
  for (unsigned k = 0; k < block.alive; ++k) {
    if (k == block.threads.size()) block.threads.emplace_back(&block, k);
    Thread& thread = block.threads[k];
    thread.index = k < launch.block.x ? Index{k, 0, 0} : unravel(k, launch.block);
    thread.fiber.rewind();
    block.warps[k / warp_threads].alive |= 1u << k % warp_threads;
    block.paused.push_back(&thread);
  }
}

// Runs the block's threads until each has ended, paused or begun to wait.
void take_turn(Grid& grid, Block& block) {
  block.ready.swap(block.paused);
  running = &grid;
  if (!_setjmp(grid.scheduler)) resume_another(block);
  running = nullptr;
}

std::string run_blocks(Grid& grid) {
  const uint64_t count = volume(grid.launch->grid);
  std::vector<Block*> resident;
  uint64_t started = 0;
  while (started < count && (started < Grid::resident_blocks || grid.launch->is_cooperative)) {
    Block& block = started < grid.blocks.size() ? grid.blocks[started] : grid.blocks.emplace_back();
    block.slot = started;
    start(grid, block, started++);
    resident.push_back(&block);
  }

  Block* in_place = nullptr;
  for (unsigned idle_turns = 0; !resident.empty();) {
    const bool stays = in_place && idle_turns == 0 && grid.noise.below(4) != 0;
    Block& block = stays ? *in_place : *resident[grid.noise.below(resident.size())];
    if (&block != in_place) {
      if (in_place) save_shared(grid, *in_place);
      if (block.shared.empty()) {
        for (Span span : used_shared(grid)) grid.noise.fill(span.begin, span.size());
      } else {
        restore_shared(grid, block);
      }
      in_place = &block;
    }

    const auto events = grid.events;
    take_turn(grid, block);
    if (!grid.error.empty()) return grid.error + source_lines(grid.error_code);
    idle_turns = grid.events == events ? idle_turns + 1 : 0;
    if (idle_turns > max_idle_turns) return "threads poll for something that never comes";
    if (!block.paused.empty()) continue;
    if (block.alive > 0) return "deadlock: some threads wait in a warp's collective for others that wait elsewhere";

    in_place = nullptr;
    if (started < count) {
      start(grid, block, started++);
    } else {
      resident.erase(std::find(resident.begin(), resident.end(), &block));
    }
  }
  return "";
}

}  // namespace

std::string run(const Launch& launch) {
  static thread_local const auto own = std::make_unique<Grid>();
  Grid& grid = *own;
  grid.launch = &launch;
  grid.parameters.clear();
  for (const auto& bytes : launch.parameters) grid.parameters.push_back(const_cast<char*>(bytes.data()));
  grid.shared = launch.function->shared_space();
  grid.touches.resize(std::max(grid.touches.size(), grid.shared.all.size()));
  grid.error.clear();
  const std::string error = run_blocks(grid);
  return error.empty() ? error : launch.function->name + ": " + error;
}

void fail(const std::string& problem, const void* code) {
  Grid& grid = *running;
  const Index block = grid.thread->block->index;
  grid.error = "thread " + std::to_string(grid.thread->number) + " of block (" + std::to_string(block.x) + ", " +
               std::to_string(block.y) + ", " + std::to_string(block.z) + ") " + problem;
  grid.error_code = code;
  _longjmp(grid.scheduler, 1);
}

}  // namespace emulator
