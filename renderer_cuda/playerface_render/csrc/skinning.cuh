// Blendshapes and linear blend skinning, fused, forward and backward.
#pragma once

#include <cstdint>

// Filled in this order by skinning/operator.py. Every array is contiguous.
struct SkinningArguments {
  const float* rest;            // [V, 3]
  const float* blendshapes;     // [K, V, 3]
  const float* coefficients;    // [B, K]
  const int32_t* bone_indices;  // [V, 4]
  const float* bone_weights;    // [V, 4]
  const float* transforms;      // [B, J, 3, 4]
  const float* posed_grad;      // [B, V, 3]; backward only, like the next two, which arrive as zeros
  float* coefficients_grad;     // [B, K]
  float* transforms_grad;       // [B, J, 3, 4]
  float* posed;                 // [B, V, 3]; forward only
  int64_t batch, vertex_count, shape_count, bone_count;
};

namespace skinning {

constexpr int kWarp = 32;
constexpr int kBlock = 128;
constexpr int kInfluences = 4;
constexpr int kMatrix = 12;
constexpr int kNoBone = INT32_MAX;
constexpr unsigned kWholeWarp = 0xffffffffu;

// One thread's vertex, in one item of the batch. A block never spans two items.
struct Vertex {
  int64_t item, index;
  bool exists;
  int bones[kInfluences];
  float weights[kInfluences];
  float shaped[4];        // Homogeneous, after the blendshapes.
  float matrix[kMatrix];  // The weighted sum of its bones' transforms.
};

__host__ __device__ inline int64_t blocks_per_item(const SkinningArguments& in) {
  return (in.vertex_count + kBlock - 1) / kBlock;
}

__device__ inline Vertex load_vertex(const SkinningArguments& in) {
  Vertex vertex = {};
  vertex.item = blockIdx.x / blocks_per_item(in);
  const int64_t index = blockIdx.x % blocks_per_item(in) * kBlock + threadIdx.x;
  // Threads past the end repeat the last vertex with no bones, because warp sums need every lane.
  vertex.exists = index < in.vertex_count;
  vertex.index = vertex.exists ? index : in.vertex_count - 1;

  for (int axis = 0; axis < 3; ++axis) vertex.shaped[axis] = in.rest[vertex.index * 3 + axis];
  vertex.shaped[3] = 1;
  for (int64_t shape = 0; shape < in.shape_count; ++shape) {
    const float coefficient = in.coefficients[vertex.item * in.shape_count + shape];
    const float* offset = in.blendshapes + (shape * in.vertex_count + vertex.index) * 3;
    for (int axis = 0; axis < 3; ++axis) vertex.shaped[axis] += coefficient * offset[axis];
  }

  for (int slot = 0; slot < kInfluences; ++slot) {
    const int bone = in.bone_indices[vertex.index * kInfluences + slot];
    const float weight = in.bone_weights[vertex.index * kInfluences + slot];
    // Python cannot check indices without stalling the GPU, so a bad one must be harmless here.
    const bool used = vertex.exists && weight != 0 && bone >= 0 && bone < in.bone_count;
    vertex.bones[slot] = used ? bone : kNoBone;
    vertex.weights[slot] = weight;
    if (!used) continue;
    const float* transform = in.transforms + (vertex.item * in.bone_count + bone) * kMatrix;
    for (int entry = 0; entry < kMatrix; ++entry) vertex.matrix[entry] += weight * transform[entry];
  }
  return vertex;
}

// Adds the whole warp's values with one atomic operation instead of 32 that would queue at one address.
__device__ inline void add_from_warp(float* total, float value) {
  for (int lanes = kWarp / 2; lanes > 0; lanes /= 2) value += __shfl_xor_sync(kWholeWarp, value, lanes);
  if (threadIdx.x % kWarp == 0 && value != 0) atomicAdd(total, value);
}

// The lowest bone above `previous` that moves any vertex of this warp.
__device__ inline int next_bone_in_warp(const Vertex& vertex, int previous) {
  int next = kNoBone;
  for (int slot = 0; slot < kInfluences; ++slot) {
    if (vertex.bones[slot] > previous && vertex.bones[slot] < next) next = vertex.bones[slot];
  }
  for (int lanes = kWarp / 2; lanes > 0; lanes /= 2) {
    const int other = __shfl_xor_sync(kWholeWarp, next, lanes);
    if (other < next) next = other;
  }
  return next;
}

__global__ void forward(const SkinningArguments in) {
  const Vertex vertex = load_vertex(in);
  if (!vertex.exists) return;
  for (int row = 0; row < 3; ++row) {
    float sum = 0;
    for (int column = 0; column < 4; ++column) sum += vertex.matrix[row * 4 + column] * vertex.shaped[column];
    in.posed[(vertex.item * in.vertex_count + vertex.index) * 3 + row] = sum;
  }
}

// Recomputes the vertex, so that the forward pass has nothing to save.
__global__ void backward(const SkinningArguments in) {
  const Vertex vertex = load_vertex(in);
  float posed_grad[3], shaped_grad[3] = {};
  for (int row = 0; row < 3; ++row) {
    posed_grad[row] = in.posed_grad[(vertex.item * in.vertex_count + vertex.index) * 3 + row];
    for (int axis = 0; axis < 3; ++axis) shaped_grad[axis] += vertex.matrix[row * 4 + axis] * posed_grad[row];
  }

  for (int64_t shape = 0; shape < in.shape_count; ++shape) {
    const float* offset = in.blendshapes + (shape * in.vertex_count + vertex.index) * 3;
    add_from_warp(in.coefficients_grad + vertex.item * in.shape_count + shape,
                  shaped_grad[0] * offset[0] + shaped_grad[1] * offset[1] + shaped_grad[2] * offset[2]);
  }

  // Neighbouring vertices share bones, so a warp visits only a few.
  for (int bone = next_bone_in_warp(vertex, -1); bone != kNoBone; bone = next_bone_in_warp(vertex, bone)) {
    float weight = 0;
    for (int slot = 0; slot < kInfluences; ++slot) weight += vertex.bones[slot] == bone ? vertex.weights[slot] : 0;
    float* transform_grad = in.transforms_grad + (vertex.item * in.bone_count + bone) * kMatrix;
#pragma unroll
    for (int entry = 0; entry < kMatrix; ++entry) {
      add_from_warp(transform_grad + entry, weight * posed_grad[entry / 4] * vertex.shaped[entry % 4]);
    }
  }
}

inline const char* run(void (*kernel)(SkinningArguments), const SkinningArguments& in, int device, void* stream) {
  return launch(kernel, in.batch * blocks_per_item(in), kBlock, in, device, stream);
}

}  // namespace skinning

extern "C" const char* skin_forward(const SkinningArguments* in, int device, void* stream) {
  return skinning::run(skinning::forward, *in, device, stream);
}

extern "C" const char* skin_backward(const SkinningArguments* in, int device, void* stream) {
  return skinning::run(skinning::backward, *in, device, stream);
}
