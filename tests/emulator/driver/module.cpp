#include "module.h"

#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

#include <cstdio>
#include <cstring>
#include <map>
#include <mutex>

namespace emulator {
namespace {

std::string quoted(const std::string& word) {
  std::string text = "'";
  for (char c : word) text += c == '\'' ? "'\\''" : std::string(1, c);
  return text + "'";
}

// Modules are kept beside the driver.
std::string own_folder() {
  Dl_info info;
  dladdr(reinterpret_cast<void*>(own_folder), &info);
  const std::string path = info.dli_fname;
  return path.substr(0, path.rfind('/') + 1);
}

}  // namespace

void* load_module(const char* image) {
  const char* const newline = strchr(image, '\n');
  char digest[33];
  size_t bytes;
  if (!newline || sscanf(std::string(image, newline).c_str(), "%32[0-9a-f] %zu", digest, &bytes) != 2) return nullptr;

  const std::string library = own_folder() + digest + ".so";
  if (access(library.c_str(), R_OK) != 0) {
    FILE* const linker = popen((quoted(EMULATOR_LINKER) + " " + quoted(library)).c_str(), "we");
    if (!linker) return nullptr;
    fwrite(newline + 1, 1, bytes, linker);
    if (pclose(linker) != 0) return nullptr;
  }
  void* const module = dlopen(library.c_str(), RTLD_NOW);
  if (!module) fprintf(stderr, "%s\n", dlerror());
  return module;
}

Function* find_function(void* module, const char* name) {
  const auto* kernel = static_cast<const Kernel*>(dlsym(module, (std::string("emulated_") + name).c_str()));
  if (!kernel) return nullptr;
  static std::mutex mutex;
  static auto& functions = *new std::map<const Kernel*, Function>;
  const std::lock_guard guard(mutex);
  const auto find = reinterpret_cast<char* (*)()>(dlsym(module, "emulator_find_dynamic_shared"));
  return &functions.try_emplace(kernel, Function{name, kernel, find}).first->second;
}

SharedSpace Function::shared_space() const {
  char* const dynamic = find_dynamic_shared();
  SharedSpace space{{}, {dynamic, dynamic + max_shared_bytes}};
  const auto visit = [](dl_phdr_info* library, size_t, void* data) {
    auto& space = *static_cast<SharedSpace*>(data);
    char* const begin = static_cast<char*>(library->dlpi_tls_data);
    for (int k = 0; begin && k < library->dlpi_phnum; ++k) {
      if (library->dlpi_phdr[k].p_type == PT_TLS) space.all = {begin, begin + library->dlpi_phdr[k].p_memsz};
    }
    return int(space.all.holds(space.dynamic.begin));
  };
  dl_iterate_phdr(visit, &space);
  return space;
}

std::string source_lines(const void* code) {
  Dl_info info;
  if (!dladdr(code, &info)) return "";
  char offset[24];
  snprintf(offset, sizeof offset, " %zx", static_cast<const char*>(code) - static_cast<char*>(info.dli_fbase) - 1);
  FILE* const tool = popen(("addr2line --inlines --basenames -e " + quoted(info.dli_fname) + offset).c_str(), "re");
  if (!tool) return "";
  std::string lines;
  for (char line[256]; fgets(line, sizeof line, tool);) {
    lines += (lines.empty() ? " at " : " < ") + std::string(line, strcspn(line, " \n"));
  }
  pclose(tool);
  return lines;
}

}  // namespace emulator
