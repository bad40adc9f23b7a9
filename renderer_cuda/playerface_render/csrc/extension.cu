// The only part of the extension that talks to the CUDA runtime.
//
// The headers use nothing from here but `launch`, so the tests can compile them with a host compiler and run them
// on an emulated warp. No PyTorch header is included: the build takes seconds and serves every PyTorch version.
#include <cuda_runtime.h>

static const char* describe(cudaError_t status) { return status == cudaSuccess ? nullptr : cudaGetErrorString(status); }

// Returns null, or what went wrong, as does every function that Python calls.
template <typename Arguments>
const char* launch(void (*kernel)(Arguments), long long blocks, int threads, Arguments in, int device, void* stream) {
  if (blocks == 0) return nullptr;
  if (blocks > 0x7fffffff) return "the batch is too large for one launch";
  // This library links its own copy of the runtime, so it does not rely on PyTorch's choice of device.
  if (const char* failure = describe(cudaSetDevice(device))) return failure;
  kernel<<<static_cast<unsigned>(blocks), threads, 0, static_cast<cudaStream_t>(stream)>>>(in);
  return describe(cudaGetLastError());
}

#include "silhouettes.cuh"
#include "skinning.cuh"

// Finds a driver older than the toolkit, or a build for another GPU, before the first training step does.
extern "C" const char* check_device(int device) {
  if (const char* failure = describe(cudaSetDevice(device))) return failure;
  cudaFuncAttributes attributes;
  return describe(cudaFuncGetAttributes(&attributes, skinning::forward));
}
