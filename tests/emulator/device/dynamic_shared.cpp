// Linked into every module. Each `extern __shared__` array becomes another name for this one.
#include "../interface.h"

extern "C" {

alignas(128) thread_local char emulator_dynamic_shared[emulator::max_shared_bytes];

char* emulator_find_dynamic_shared() { return emulator_dynamic_shared; }
}
