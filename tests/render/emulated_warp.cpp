// Runs the real CUDA kernels on the host. Each lane of a warp is a coroutine that yields at every shuffle.
#include <ucontext.h>

#include <array>
#include <cstring>
#include <functional>
#include <vector>

#define __global__
#define __device__
#define __host__

namespace {

constexpr unsigned kLanes = 32;

struct Index {
  unsigned x;
} blockIdx, threadIdx;

struct Lane {
  ucontext_t context;
  std::vector<char> stack = std::vector<char>(1 << 16);
  bool finished;
  int offered, received, partner;
};

std::array<Lane, kLanes> lanes;
ucontext_t scheduler;
std::function<void()> body;

template <typename Value>
Value __shfl_xor_sync(unsigned, Value value, int distance) {
  static_assert(sizeof(Value) == sizeof(int));
  Lane& lane = lanes[threadIdx.x % kLanes];
  std::memcpy(&lane.offered, &value, sizeof value);
  lane.partner = threadIdx.x % kLanes ^ distance;
  swapcontext(&lane.context, &scheduler);
  std::memcpy(&value, &lane.received, sizeof value);
  return value;
}

void atomicAdd(float* total, float value) { *total += value; }

void run_lane() {
  body();
  lanes[threadIdx.x % kLanes].finished = true;
}

// False if some lanes shuffle while others have returned, which is undefined on a GPU.
bool run_warp(unsigned first_thread) {
  for (Lane& lane : lanes) {
    lane.finished = false;
    getcontext(&lane.context);
    lane.context.uc_stack.ss_sp = lane.stack.data();
    lane.context.uc_stack.ss_size = lane.stack.size();
    lane.context.uc_link = &scheduler;
    makecontext(&lane.context, run_lane, 0);
  }
  while (true) {
    unsigned finished = 0;
    for (unsigned index = 0; index < kLanes; ++index) {
      threadIdx.x = first_thread + index;
      swapcontext(&scheduler, &lanes[index].context);
      finished += lanes[index].finished;
    }
    if (finished > 0) return finished == kLanes;
    for (Lane& lane : lanes) lane.received = lanes[lane.partner].offered;
  }
}

template <typename Arguments>
const char* launch(void (*kernel)(Arguments), long long blocks, unsigned threads, Arguments in, int, void*) {
  if (threads % kLanes != 0) return "invalid configuration";
  body = [=] { kernel(in); };
  for (blockIdx.x = 0; blockIdx.x < blocks; ++blockIdx.x) {
    for (unsigned first = 0; first < threads; first += kLanes) {
      if (!run_warp(first)) return "a warp diverged at a shuffle";
    }
  }
  return nullptr;
}

}  // namespace

#include "silhouettes.cuh"
#include "skinning.cuh"
