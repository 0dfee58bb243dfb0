// Allocations that start as garbage, between pages that no kernel may touch.
#pragma once
#include <cstddef>

namespace emulator {

// Null if there is no room.
char* allocate(size_t bytes);

// False if `address` is no allocation.
bool release(void* address);

bool is_allocated(const void* address);
size_t allocated_bytes();

}  // namespace emulator
