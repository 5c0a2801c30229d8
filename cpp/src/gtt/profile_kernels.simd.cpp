#include "gtt/profile_kernels.hpp"

#include <cmath>
#include <cstdint>
#include <cstring>

#include "gtt/projection.hpp"

namespace striate {
namespace {

// Profiles are read this many at a time, so that their cache misses overlap.
constexpr Index kBlock = 8;

using Block = float[kBlock][kProfileLength];

std::int32_t clamp(std::int32_t value, std::int32_t low, std::int32_t high) {
  const std::int32_t raised = value < low ? low : value;
  return raised > high ? high : raised;
}

// Offsets are taken from a corner near the line, so they fit 32 bits in an image of any height.
const float* locate(const Light& plane, const Line& line, std::int32_t* offsets) {
  constexpr auto kReach = static_cast<Index>(kProfileLength);
  const auto left = static_cast<Index>(line.x) > kReach ? static_cast<Index>(line.x) - kReach : 0;
  const auto top = static_cast<Index>(line.y) > kReach ? static_cast<Index>(line.y) - kReach : 0;
  const float x = line.x - static_cast<float>(left) + 0.5F;
  const float y = line.y - static_cast<float>(top) + 0.5F;
  const auto last_column = static_cast<std::int32_t>(plane.columns - 1 - left);
  const auto last_row = static_cast<std::int32_t>(plane.rows - 1 - top);
  const auto stride = static_cast<std::int32_t>(plane.stride);
  const float dx = line.dx;
  const float dy = line.dy;
  for (std::int32_t i = 0; i < static_cast<std::int32_t>(kProfileLength); ++i) {
    const float along = static_cast<float>(i) - static_cast<float>(kProfileLength - 1) / 2;
    offsets[i] = clamp(static_cast<std::int32_t>(y + along * dy), 0, last_row) * stride +
                 clamp(static_cast<std::int32_t>(x + along * dx), 0, last_column);
  }
  return plane.data + top * plane.stride + left;
}

void read(const Light& plane, const Line* const* lines, Index count, Block& profiles) {
  std::int32_t offsets[kBlock][kProfileLength];
  const float* corners[kBlock];
  for (Index p = 0; p < count; ++p) corners[p] = locate(plane, *lines[p], offsets[p]);
  for (Index p = 0; p < count; ++p) {
    for (Index i = 0; i < kProfileLength; ++i) profiles[p][i] = corners[p][offsets[p][i]];
  }
}

}  // namespace

template <Simd level>
void ProfileKernels<level>::measure(const Light& plane, const float* filters, Line* lines,
                                    Index count) {
  alignas(64) Block profiles;
  for (Index first = 0; first < count; first += kBlock) {
    const Index size = count - first < kBlock ? count - first : kBlock;
    const Line* block[kBlock];
    for (Index p = 0; p < size; ++p) block[p] = lines + first + p;
    read(plane, block, size, profiles);
    for (Index p = 0; p < size; ++p) {
      // Measured from the middle sample, a flat profile has exactly no structure.
      const float middle = profiles[p][kProfileLength / 2];
      for (Index k = 0; k < 3; ++k) {
        Floats sum(0.0F);
        for (Index i = 0; i < kProfileLength; i += kLanes) {
          const Floats relief = load(&profiles[p][i]) - Floats(middle);
          sum = xsimd::fma(relief, load(filters + k * kProfileLength + i), sum);
        }
        lines[first + p].jet[k] = lane_sum(sum) + (k == 0 ? middle : 0);
      }
    }
  }
}

template <Simd level>
void ProfileKernels<level>::project(const Light& plane, const float* projection, const Line* lines,
                                    Index count, Index dims, float* out, Index out_stride) {
  alignas(64) Block profiles = {};
  alignas(64) Block products;
  for (Index next = 0; next < count;) {
    const Line* block[kBlock];
    Index size = 0;
    for (; next < count && size < kBlock; ++next) {
      if (lines[next].row >= 0) block[size++] = lines + next;
    }
    read(plane, block, size, profiles);
    for (Index p = 0; p < size; ++p) {
      const float* jet = block[p]->jet;
      const float mean = jet[0];
      const float gain = 1 / std::sqrt(jet[1] * jet[1] + jet[2] * jet[2]);
      for (float& sample : profiles[p]) sample = (sample - mean) * gain;
    }
    project_block(profiles, projection, products);
    for (Index p = 0; p < size; ++p) {
      std::memcpy(out + block[p]->row * out_stride, products[p], dims * sizeof(float));
    }
  }
}

template struct ProfileKernels<kLevel>;

}  // namespace striate
