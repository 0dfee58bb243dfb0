// How the threads of one block take turns.
#pragma once
#include "grid.h"

namespace emulator {

// Resumes one of the block's ready threads, at random, or else ends its turn.
[[noreturn]] void resume_another(Block& block);

}  // namespace emulator
