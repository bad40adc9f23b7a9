// Where silhouettes pass between pixels: the walk that raster/cpu/silhouettes.py explains, one thread to a pair.
#pragma once

#include <cmath>
#include <cstdint>

// Filled in this order by raster/cuda_silhouettes.py. Every array is contiguous.
struct SilhouetteArguments {
  const double* points;      // [B, V, 4] in pixel space
  const int32_t* triangles;  // [T, 3]
  const int32_t* twins;      // [T, 3]
  const int8_t* windings;    // [T, 3]
  const int32_t* ids;        // [B, H, W]
  // [B, H, W, 2], for each pixel and its neighbour to the right, then below: zero, or 3 * triangle + edge + 1
  // for the edge between them, negated if it ends the neighbour's surface.
  int32_t* edges;
  int64_t batch, vertex_count, height, width, longest_walk;
};

namespace silhouettes {

constexpr int kBlock = 128;

// a * column + b * row + c is zero along the edge.
struct Line {
  double a, b, c;
};

struct Meeting {
  double depth;  // Infinite if the walk met no silhouette.
  int edge;
};

// One item of the batch.
struct Mesh {
  const double* points;
  const int32_t* triangles;

  __device__ const double* corner(int triangle, int index) const {
    return points + int64_t{4} * triangles[3 * triangle + index % 3];
  }

  __device__ Line line(int triangle, int edge) const {
    const double *p = corner(triangle, edge + 1), *q = corner(triangle, edge + 2);
    return {p[1] * q[3] - p[3] * q[1], p[3] * q[0] - p[0] * q[3], p[0] * q[1] - p[1] * q[0]};
  }

  __device__ int facing(int triangle) const {
    const Line base = line(triangle, 0);
    const double* apex = corner(triangle, 0);
    return base.a * apex[0] + base.b * apex[1] + base.c * apex[3] > 0 ? 1 : -1;
  }
};

__device__ inline Meeting walk(const SilhouetteArguments& in, const Mesh& mesh, int triangle, int column, int row,
                               int step_x, int step_y) {
  const Meeting none = {INFINITY, 0};
  if (triangle < 0) return none;
  int facing = mesh.facing(triangle);
  for (int64_t step = 0; step < in.longest_walk; ++step) {
    double reach = INFINITY;
    int exit_edge = 0;
    bool steep = false;
    for (int edge = 0; edge < 3; ++edge) {
      const Line line = mesh.line(triangle, edge);
      const double slope = line.a * step_x + line.b * step_y;
      if (!(slope * facing < 0)) continue;
      const double distance = -(line.a * column + line.b * row + line.c) / slope;
      if (distance < reach) reach = distance, exit_edge = edge, steep = fabs(line.a) >= fabs(line.b);
    }
    if (reach > 1) return none;

    const int edge = 3 * triangle + exit_edge, twin = in.twins[edge];
    const int next_facing = twin < 0 ? 0 : mesh.facing(twin / 3);
    if (facing * next_facing * in.windings[edge] != 1) {
      if (steep != (step_x != 0)) return none;
      const double *p = mesh.corner(triangle, exit_edge + 1), *q = mesh.corner(triangle, exit_edge + 2);
      const int axis = steep ? 1 : 0, level = steep ? row : column;
      const double before = p[axis] - level * p[3], after = q[axis] - level * q[3];
      const double depth = (p[2] * after - q[2] * before) / (p[3] * after - q[3] * before);
      return fabs(depth) < INFINITY ? Meeting{depth, edge} : none;
    }
    triangle = twin / 3;
    facing = next_facing;
  }
  return none;
}

__host__ __device__ inline int64_t pair_count(const SilhouetteArguments& in) {
  return 2 * in.batch * in.height * in.width;
}

__global__ void find(const SilhouetteArguments in) {
  const int64_t pair = int64_t{blockIdx.x} * kBlock + threadIdx.x, pixel = pair / 2;
  if (pair >= pair_count(in)) return;
  in.edges[pair] = 0;
  const int y = pair % 2, x = 1 - y, column = pixel % in.width, row = pixel / in.width % in.height;
  if (column + x == in.width || row + y == in.height) return;
  const int triangle = in.ids[pixel], neighbour = in.ids[pixel + y * in.width + x];
  if (triangle == neighbour) return;

  const Mesh mesh = {in.points + pixel / (in.height * in.width) * in.vertex_count * 4, in.triangles};
  const Meeting here = walk(in, mesh, triangle, column, row, x, y);
  const Meeting there = walk(in, mesh, neighbour, column + x, row + y, -x, -y);
  if (there.depth < here.depth) {
    in.edges[pair] = -(there.edge + 1);
  } else if (here.depth < INFINITY) {
    in.edges[pair] = here.edge + 1;
  }
}

}  // namespace silhouettes

extern "C" const char* find_silhouettes(const SilhouetteArguments* in, int device, void* stream) {
  using namespace silhouettes;
  return launch(find, (pair_count(*in) + kBlock - 1) / kBlock, kBlock, *in, device, stream);
}
