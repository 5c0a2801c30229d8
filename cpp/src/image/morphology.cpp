#include "image/morphology.hpp"

#include <algorithm>

#include "runtime/parallel.hpp"

namespace striate {
namespace {

// Plain pointers let the compiler vectorise loops over bytes, which might alias anything else.
void add_marks(std::uint8_t* to, const std::uint8_t* from, Index count) {
  for (Index i = 0; i < count; ++i) to[i] |= from[i];
}

// Gives `value` to the four neighbours of each pixel that has it. Beyond the edge, all is clear.
void grow_by_sides(Marks& marks, std::uint8_t value) {
  const Marks before = marks;
  const Shape shape = marks.shape();
  const auto has_value = [&](Index y, Index x) {
    const bool within = y >= 0 && y < shape.rows && x >= 0 && x < shape.columns;
    return (within ? before(y, x) : 0) == value;
  };
  for (Index y = 0; y < shape.rows; ++y) {
    for (Index x = 0; x < shape.columns; ++x) {
      if (has_value(y - 1, x) || has_value(y + 1, x) || has_value(y, x - 1) ||
          has_value(y, x + 1)) {
        marks(y, x) = value;
      }
    }
  }
}

}  // namespace

Region bounding_region(Mask mask) {
  List<std::uint8_t> used_columns(mask.columns);
  Index top = mask.rows;
  Index end = 0;
  for (Index y = 0; y < mask.rows; ++y) {
    std::uint8_t any = 0;
    for (Index x = 0; x < mask.columns; ++x) any |= mask(y, x);
    if (any == 0) continue;
    add_marks(used_columns.data(), mask.row(y), mask.columns);
    top = std::min(top, y);
    end = y + 1;
  }
  if (end == 0) return {};
  Index left = 0;
  Index last = mask.columns - 1;
  while (used_columns[left] == 0) ++left;
  while (used_columns[last] == 0) --last;
  return {top, left, {end - top, last + 1 - left}};
}

Marks marks_above(const Plane<float>& values, float threshold) {
  Marks marks(values.shape());
  std::transform(&values[0], &values[0] + values.size(), &marks[0],
                 [=](float value) { return value > threshold; });
  return marks;
}

void dilate(Marks& marks, Index reach) {
  const auto [rows, columns] = marks.shape();
  for (Index done = 0; done < reach;) {
    const Index step = std::min(done + 1, reach - done);
    done += step;
    Marks before = marks;
    for (Index y = 0; y < rows && step < columns; ++y) {
      add_marks(&marks(y, step), &before(y, 0), columns - step);
      add_marks(&marks(y, 0), &before(y, step), columns - step);
    }
    if (step >= rows) continue;
    before = marks;
    add_marks(&marks(step, 0), &before(0, 0), (rows - step) * columns);
    add_marks(&marks(0, 0), &before(step, 0), (rows - step) * columns);
  }
}

void close_gaps(Marks& marks, Index reach, const Execution& execution) {
  for (Index step = 0; step < 2 * reach; ++step) {
    checkpoint(execution);
    grow_by_sides(marks, step < reach ? 1 : 0);
  }
}

Blobs find_blobs(const Marks& marks, std::uint8_t value, const Execution& execution) {
  const Index columns = marks.shape().columns;
  Blobs blobs{Plane<std::int32_t>(marks.shape()), List<Index>(1)};
  List<Index> pending;  // labelled pixels whose neighbours have not been looked at
  const auto join = [&](Index pixel) {
    if (marks[pixel] != value || blobs.labels[pixel] != 0) return;
    blobs.labels[pixel] = static_cast<std::int32_t>(blobs.areas.size());
    pending.push_back(pixel);
  };
  for (Index seed = 0; seed < marks.size(); ++seed) {
    Index area = 0;
    for (join(seed); !pending.empty(); ++area) {
      const Index pixel = pending.back();
      pending.pop_back();
      if (pixel % 65536 == 0) checkpoint(execution);
      if (pixel >= columns) join(pixel - columns);
      if (pixel + columns < marks.size()) join(pixel + columns);
      if (pixel % columns > 0) join(pixel - 1);
      if (pixel % columns + 1 < columns) join(pixel + 1);
    }
    if (area > 0) blobs.areas.push_back(area);
  }
  return blobs;
}

void fill_holes(Marks& marks, const Execution& execution) {
  const Blobs clear = find_blobs(marks, 0, execution);  // the first of these is the border
  for (Index i = 0; i < marks.size(); ++i) marks[i] = clear.labels[i] == 1 ? 0 : 1;
}

void drop_specks(Marks& marks, double share, const Execution& execution) {
  const Blobs blobs = find_blobs(marks, 1, execution);
  const double least = share * static_cast<double>(std::ranges::max(blobs.areas));
  for (Index i = 0; i < marks.size(); ++i) marks[i] = blobs.areas[blobs.labels[i]] > least ? 1 : 0;
}

}  // namespace striate
