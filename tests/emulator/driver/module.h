// A compiled image, loaded.
#pragma once
#include <string>

#include "../interface.h"

namespace emulator {

struct Span {
  char *begin, *end;

  size_t size() const { return end - begin; }
  bool holds(const char* address) const { return size_t(address - begin) < size(); }
};

// Where the calling thread has a module's shared memory.
struct SharedSpace {
  Span all;
  Span dynamic;  // within `all`, and as large as any launch may ask for
};

struct Function {
  std::string name;
  const Kernel* kernel;
  char* (*find_dynamic_shared)();
  unsigned allowed_shared_bytes = 48 << 10;

  SharedSpace shared_space() const;
};

// Compiles the image unless that was done before. Null if it fails.
void* load_module(const char* image);

// Null if the module has no such kernel.
Function* find_function(void* module, const char* name);

// The lines of source that `code` was compiled from, innermost first.
std::string source_lines(const void* code);

}  // namespace emulator
