// A driver for two small GPUs that run no kernels, and count the calls. They do everything at once,
// but the second reads pageable memory directly, and as late as it may.
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <string>
#include <tuple>
#include <vector>

namespace {

constexpr size_t capacity_bytes = 16 << 20;
constexpr int invalid_value = 1, out_of_memory = 2, invalid_context = 201;

std::mutex mutex;
std::map<std::string, int> calls;
std::map<void*, size_t> blocks;
size_t allocated_bytes = 0;
thread_local intptr_t context = 0;
intptr_t captured_stream = -1;
std::vector<std::tuple<void*, const void*, size_t>> late_uploads;

// Counts a call that needs a current context.
int note(const char* name) {
  std::lock_guard<std::mutex> guard(mutex);
  ++calls[name];
  return context ? 0 : invalid_context;
}

template <class T, class Value>
int store(T* to, Value value) {
  *to = T(value);
  return 0;
}

int finish_uploads(const char* name) {
  for (auto [to, from, bytes] : late_uploads) memcpy(to, from, bytes);
  late_uploads.clear();
  return note(name);
}

int release(void* block) {
  std::lock_guard<std::mutex> guard(mutex);
  if (!blocks.count(block)) return invalid_value;
  allocated_bytes -= blocks[block];
  blocks.erase(block);
  free(block);
  return 0;
}

}  // namespace

extern "C" {

int fake_calls(const char* name) {
  std::lock_guard<std::mutex> guard(mutex);
  return calls[name];
}

void fake_capture(intptr_t stream) { captured_stream = stream; }

int cuInit(unsigned) { return INIT_RESULT; }
int cuDriverGetVersion(int* version) { return store(version, VERSION); }
int cuDeviceGetCount(int* count) { return store(count, 2); }

#if VERSION >= 11080

#define COUNTED(name) int name() { return note(#name); }
COUNTED(cuModuleLoadData) COUNTED(cuModuleGetFunction) COUNTED(cuFuncSetAttribute)
COUNTED(cuLaunchKernelEx) COUNTED(cuLaunchHostFunc) COUNTED(cuStreamCreate)
COUNTED(cuStreamDestroy_v2)
COUNTED(cuStreamWaitEvent) COUNTED(cuEventCreate) COUNTED(cuEventDestroy_v2)
COUNTED(cuEventRecord)
COUNTED(cuEventElapsedTime) COUNTED(cuMemPoolCreate) COUNTED(cuMemPoolSetAttribute)
COUNTED(cuMemPoolGetAttribute) COUNTED(cuMemPoolTrimTo) COUNTED(cuMemAlloc_v2)
COUNTED(cuMemFreeHost) COUNTED(cuPointerGetAttributes) COUNTED(cuStreamBeginCapture_v2)
COUNTED(cuStreamEndCapture) COUNTED(cuGraphInstantiateWithFlags) COUNTED(cuGraphDestroy)
COUNTED(cuGraphLaunch) COUNTED(cuGraphExecDestroy)

#define FINISHES(name) int name() { return finish_uploads(#name); }
FINISHES(cuStreamQuery) FINISHES(cuStreamSynchronize) FINISHES(cuEventQuery) FINISHES(cuEventSynchronize)

int cuGetErrorName(int, const char** name) { return store(name, "CUDA_ERROR_FAKE"); }
int cuGetErrorString(int, const char** meaning) { return store(meaning, "a fake error"); }
int cuStreamIsCapturing(intptr_t stream, int* status) { return store(status, stream == captured_stream); }
int cuDeviceGet(int* device, int ordinal) { return store(device, ordinal); }
int cuFuncGetAttribute(int* value) { return store(value, 90); }
int cuDeviceGetName(char* name) { return !strcpy(name, "Fake"); }
int cuDeviceTotalMem_v2(size_t* bytes) { return store(bytes, capacity_bytes); }
int cuDevicePrimaryCtxRetain(intptr_t* primary, int device) { return store(primary, device + 1); }
int cuCtxGetCurrent(intptr_t* current) { return store(current, context); }
int cuCtxSetCurrent(intptr_t current) { return store(&context, current); }
int cuMemHostAlloc(void** block, size_t bytes) { return store(block, malloc(bytes)); }
int cuMemFreeAsync(void* block) { return note(__func__) | release(block); }
int cuMemFree_v2(void* block) { return note(__func__) | release(block); }

int cuDeviceGetAttribute(int* value, int which, int device) {
  constexpr int major = 75, minor = 76, pageable_access = 88;
  if (which == pageable_access) return store(value, device == 1);
  return store(value, which == major ? 9 : which == minor ? 0 : 1);
}

int cuMemAllocFromPoolAsync(void** block, size_t bytes) {
  if (int error = note(__func__)) return error;
  std::lock_guard<std::mutex> guard(mutex);
  if (allocated_bytes + bytes > capacity_bytes) return out_of_memory;
  allocated_bytes += bytes;
  blocks[*block = malloc(bytes)] = bytes;
  return 0;
}

int cuMemsetD8Async(void* to, unsigned char byte, size_t bytes) {
  memset(to, byte, bytes);
  return note(__func__);
}

int cuMemcpyHtoDAsync_v2(void* to, const void* from, size_t bytes) {
  if (context == 2) {
    late_uploads.emplace_back(to, from, bytes);
  } else {
    memcpy(to, from, bytes);
  }
  return note(__func__);
}

int cuMemcpyDtoHAsync_v2(void* to, const void* from, size_t bytes) {
  finish_uploads("before a download");
  memcpy(to, from, bytes);
  return note(__func__);
}

#endif
}
