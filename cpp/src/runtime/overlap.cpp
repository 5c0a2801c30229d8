#include "runtime/overlap.hpp"

#include <algorithm>
#include <cstdint>
#include <cstdlib>

#include "runtime/require.hpp"

namespace striate {
namespace {

// The addresses from `low` up to `high`.
struct Addresses {
  Addresses(const std::byte* first, Index bytes)
      : low(reinterpret_cast<std::intptr_t>(first)), high(low + bytes) {}

  // All that `count` copies of these cover, `stride` bytes apart.
  [[nodiscard]] Addresses repeated(Index count, Index stride) const {
    Addresses all = *this;
    (stride < 0 ? all.low : all.high) += (count - 1) * stride;
    return all;
  }
  [[nodiscard]] bool meets(const Addresses& other) const {
    return low < other.high && other.low < high;
  }

  std::intptr_t low;
  std::intptr_t high;
};

bool meets_a_row(const Image& image, const Addresses& first_row, const Addresses& written) {
  const Addresses all = first_row.repeated(image.shape.rows, image.row_stride);
  if (!all.meets(written)) return false;
  const Index stride = std::abs(image.row_stride);
  if (stride == 0) return true;
  // Counting rows upward in memory, find the first that ends after `written` starts.
  const Index before = written.low - (all.low + first_row.high - first_row.low);
  const Index row = before < 0 ? 0 : before / stride + 1;
  return all.low + row * stride < written.high;
}

}  // namespace

void require_bytes_apart(std::span<const Image> inputs, Stack<const std::byte> out) {
  const View<const std::byte> plane = out.first;
  if (plane.data == nullptr || out.planes <= 0 || plane.shape().size() <= 0) return;
  require_whole_rows(plane, "the output");
  const Addresses whole = Addresses(plane.data, plane.columns)
                              .repeated(plane.rows, plane.stride)
                              .repeated(out.planes, out.stride);
  for (const Image& image : inputs) {
    constexpr Index kSampleBytes[] = {1, 2, 4, 8};
    const Addresses row = Addresses(image.data, kSampleBytes[static_cast<int>(image.sample)])
                              .repeated(image.colour ? 3 : 1, image.channel_stride)
                              .repeated(image.shape.columns, image.column_stride);
    if (!meets_a_row(image, row, whole)) continue;
    for (Index i = 0; i < out.planes * plane.rows; ++i) {
      require(!meets_a_row(image, row, {out[i / plane.rows].row(i % plane.rows), plane.columns}),
              "the output overlaps the input, which is never written to");
    }
  }
}

}  // namespace striate
