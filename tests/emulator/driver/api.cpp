// The driver's functions, for one Hopper GPU that has finished each piece of work when the call
// that queues it returns.
#include <functional>
#include <memory>

#include "grid.h"
#include "memory.h"

using namespace emulator;

namespace {

constexpr int invalid_value = 1, out_of_memory = 2, invalid_image = 200, not_found = 500, launch_failed = 719;

using Work = std::function<int()>;

struct Graph {
  std::vector<Work> work;
  bool is_capturing = true;
};

// A stream or an event, which is part of a graph while that is being captured.
struct Queue {
  std::shared_ptr<Graph> graph;

  bool is_capturing() const { return graph && graph->is_capturing; }
};

struct LaunchConfig {
  Index grid, block;
  unsigned shared_bytes;
  Queue* stream;
  // Each starts with its kind. The runtime passes at most one.
  const int* attributes;
  unsigned attribute_count;
};

char handle;  // its address stands for the one context and the one pool
thread_local void* context;
thread_local std::string last_failure;

template <class T, class Value>
int store(T* to, Value value) {
  *to = T(value);
  return 0;
}

int submit(Queue* stream, Work work) {
  if (!stream || !stream->is_capturing()) return work();
  stream->graph->work.push_back(std::move(work));
  return 0;
}

int copy(void* to, const void* from, size_t bytes, Queue* stream) {
  return submit(stream, [=] { return memmove(to, from, bytes), 0; });
}

int allocate_into(char** address, size_t bytes) { return (*address = allocate(bytes)) ? 0 : out_of_memory; }

int multiprocessors() {
  const char* const setting = getenv("EMULATOR_MULTIPROCESSORS");
  return setting ? atoi(setting) : 132;
}

bool fits(Index size, Index most) { return size.x - 1 < most.x && size.y - 1 < most.y && size.z - 1 < most.z; }

}  // namespace

extern "C" {

#define SUCCEEDS(name) int name() { return 0; }
SUCCEEDS(cuInit) SUCCEEDS(cuStreamQuery) SUCCEEDS(cuStreamSynchronize) SUCCEEDS(cuEventQuery)
SUCCEEDS(cuEventSynchronize) SUCCEEDS(cuMemPoolSetAttribute) SUCCEEDS(cuMemPoolTrimTo) SUCCEEDS(cuGraphDestroy)

int cuGetErrorName(int code, const char** name) {
  return code == launch_failed ? store(name, "CUDA_ERROR_LAUNCH_FAILED") : invalid_value;
}
int cuGetErrorString(int, const char** meaning) { return store(meaning, strdup(last_failure.c_str())); }

int cuDriverGetVersion(int* version) { return store(version, 13000); }
int cuDeviceGetCount(int* count) { return store(count, 1); }
int cuDeviceGet(int* device, int ordinal) { return store(device, ordinal); }
int cuDeviceGetName(char* name) { return !strcpy(name, "Emulator"); }
int cuDeviceTotalMem_v2(size_t* bytes) { return store(bytes, size_t(8) << 30); }
int cuDevicePrimaryCtxRetain(void** primary) { return store(primary, &handle); }
int cuCtxGetCurrent(void** current) { return store(current, context); }
int cuCtxSetCurrent(void* current) { return store(&context, current); }

int cuDeviceGetAttribute(int* value, int which) {
  switch (which) {
    case 16: return store(value, multiprocessors());
    case 75: return store(value, 9);  // the compute capability's major part
    case 97: return store(value, max_shared_bytes);
    case 115: return store(value, 1);  // there are memory pools
    default: return store(value, 0);
  }
}

int cuModuleLoadData(void** module, const char* image) { return (*module = load_module(image)) ? 0 : invalid_image; }

int cuModuleGetFunction(Function** function, void* module, const char* name) {
  return (*function = find_function(module, name)) ? 0 : not_found;
}

int cuFuncGetAttribute(int* value, int which) {
  constexpr int ptx_version = 5;
  return store(value, which == ptx_version ? 90 : 0);
}

// The one attribute that is ever set is the limit of dynamic shared memory.
int cuFuncSetAttribute(Function* function, int, unsigned bytes) {
  return bytes <= max_shared_bytes ? store(&function->allowed_shared_bytes, bytes) : invalid_value;
}

int cuLaunchKernelEx(const LaunchConfig* config, const Function* function, const char* const* parameters) {
  const auto [grid, block, shared_bytes, stream, attributes, attribute_count] = *config;
  if (!fits(grid, {~0u >> 1, 65535, 65535}) || !fits(block, {1024, 1024, 64}) ||
      block.x * block.y * block.z > max_block_threads || shared_bytes > function->allowed_shared_bytes) {
    return invalid_value;
  }
  constexpr int cooperative = 2;
  Launch launch{function, grid, block, shared_bytes, attribute_count > 0 && *attributes == cooperative, {}};
  for (const unsigned* bytes = function->kernel->parameter_bytes; *bytes != 0; ++bytes, ++parameters) {
    launch.parameters.emplace_back(*parameters, *parameters + *bytes);
  }
  return submit(stream, [launch = std::move(launch)] {
    last_failure = run(launch);
    return last_failure.empty() ? 0 : launch_failed;
  });
}

int cuLaunchHostFunc(Queue* stream, void (*function)(void*), void* data) {
  return submit(stream, [=] { return function(data), 0; });
}

int cuStreamCreate(Queue** stream) { return store(stream, new Queue); }
int cuStreamDestroy_v2(Queue* stream) { return delete stream, 0; }
int cuEventCreate(Queue** event) { return store(event, new Queue); }
int cuEventDestroy_v2(Queue* event) { return delete event, 0; }
int cuEventRecord(Queue* event, Queue* stream) { return store(event, stream ? *stream : Queue{}); }
int cuEventElapsedTime(float* milliseconds) { return store(milliseconds, 0); }
int cuStreamWaitEvent(Queue* stream, Queue* event) { return event->is_capturing() ? store(stream, *event) : 0; }

int cuMemPoolCreate(void** pool) { return store(pool, &handle); }
int cuMemPoolGetAttribute(void*, int, uint64_t* reserved) { return store(reserved, allocated_bytes()); }
int cuMemAllocFromPoolAsync(char** address, size_t bytes) { return allocate_into(address, bytes); }
int cuMemAlloc_v2(char** address, size_t bytes) { return allocate_into(address, bytes); }
int cuMemHostAlloc(char** address, size_t bytes) { return allocate_into(address, bytes); }
int cuMemFree_v2(void* address) { return release(address) ? 0 : invalid_value; }
int cuMemFreeAsync(void* address) { return cuMemFree_v2(address); }
int cuMemFreeHost(void* address) { return cuMemFree_v2(address); }

// The one attribute that is ever asked for is the kind of memory, which is zero if it is pageable.
int cuPointerGetAttributes(unsigned, int*, unsigned** kind, void* address) { return store(*kind, is_allocated(address)); }

int cuMemcpyHtoDAsync_v2(void* to, void* from, size_t bytes, Queue* stream) { return copy(to, from, bytes, stream); }
int cuMemcpyDtoHAsync_v2(void* to, void* from, size_t bytes, Queue* stream) { return copy(to, from, bytes, stream); }

int cuMemsetD8Async(void* to, unsigned char byte, size_t bytes, Queue* stream) {
  return submit(stream, [=] { return memset(to, byte, bytes), 0; });
}

int cuStreamBeginCapture_v2(Queue* stream) { return store(&stream->graph, std::make_shared<Graph>()); }
int cuStreamIsCapturing(Queue* stream, int* status) { return store(status, stream && stream->is_capturing()); }

int cuStreamEndCapture(Queue* stream, Graph** graph) {
  stream->graph->is_capturing = false;
  return store(graph, stream->graph.get());
}

int cuGraphInstantiateWithFlags(Graph** executable, Graph* graph) { return store(executable, new Graph(*graph)); }
int cuGraphExecDestroy(Graph* executable) { return delete executable, 0; }

int cuGraphLaunch(Graph* executable, Queue* stream) {
  for (const Work& work : executable->work) {
    if (const int error = submit(stream, work)) return error;
  }
  return 0;
}
}
