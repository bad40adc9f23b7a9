// The only part of the skinning extension that talks to the CUDA runtime.
#include <cuda_runtime.h>

static const char* describe(cudaError_t status) { return status == cudaSuccess ? nullptr : cudaGetErrorString(status); }

template <typename Arguments>
const char* launch(void (*kernel)(Arguments), unsigned blocks, int threads, Arguments in, int device, void* stream) {
  // This library links its own copy of the runtime, so it does not rely on PyTorch's choice of device.
  if (const char* failure = describe(cudaSetDevice(device))) return failure;
  kernel<<<blocks, threads, 0, static_cast<cudaStream_t>(stream)>>>(in);
  return describe(cudaGetLastError());
}

#include "skinning.cuh"

// Finds a driver older than the toolkit, or a build for another GPU, before the first training step does.
extern "C" const char* check_device(int device) {
  if (const char* failure = describe(cudaSetDevice(device))) return failure;
  cudaFuncAttributes attributes;
  return describe(cudaFuncGetAttributes(&attributes, skinning::forward));
}
