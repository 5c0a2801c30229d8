#include "target/grids.hpp"

#include <algorithm>

#include "runtime/index.hpp"
#include "target/kernels.hpp"

namespace striate::target {
namespace {

// Of a * b, or of a alone if b is null.
double long_sum(const float* a, const float* b, Index count) {
  constexpr Index kRun = 1024;  // short enough for a float32 sum
  double sum = 0;
  dispatch<Kernels>([&](auto k) {
    for (Index i = 0; i < count; i += kRun) {
      const Index run = std::min(kRun, count - i);
      sum += b != nullptr ? k.dot(a + i, b + i, run) : k.sum(a + i, run);
    }
  });
  return sum;
}

}  // namespace

void dilate(Marks& marks, Index reach) {
  const auto [rows, columns] = marks.shape();
  // A mark spreads by doubling steps: offsets up to `done` are covered after each.
  for (Index done = 0; done < reach;) {
    const Index step = std::min(done + 1, reach - done);
    done += step;
    Marks before = marks;
    const auto add = [](std::uint8_t* to, const std::uint8_t* from, Index count) {
      for (Index x = 0; x < count; ++x) to[x] |= from[x];
    };
    for (Index y = 0; y < rows && step < columns; ++y) {
      add(&marks(y, step), &before(y, 0), columns - step);
      add(&marks(y, 0), &before(y, step), columns - step);
    }
    if (step >= rows) continue;
    before = marks;
    add(&marks(step, 0), &before(0, 0), (rows - step) * columns);
    add(&marks(0, 0), &before(step, 0), (rows - step) * columns);
  }
}

Marks mostly(const Plane<float>& share, float fraction) {
  Marks marks(share.shape());
  dispatch<Kernels>([&](auto k) {
    k.mark_above(&share[0], fraction * k.largest(&share[0], share.size()), share.size(), &marks[0]);
  });
  return marks;
}

Plane<float> as_weights(const Marks& marks) {
  Plane<float> weights(marks.shape());
  std::copy_n(&marks[0], marks.size(), &weights[0]);
  return weights;
}

double total(const Plane<float>& values) { return long_sum(&values[0], nullptr, values.size()); }

Average::Average(const Plane<float>& weights) : weights_(weights), total_(total(weights)) {}

double Average::operator()(const float* values) const {
  return total_ > 0 ? long_sum(values, &weights_[0], weights_.size()) / total_ : 0;
}

Plane<float> patch_sums(const float* values, const Plane<float>& weights, Index radius) {
  const Shape shape = weights.shape();
  Plane<float> sums(shape);
  List<double> strip(shape.columns);
  List<float> padded(shape.columns + 2 * radius + kMaxLanes);
  dispatch<Kernels>([&](auto k) {
    const auto add_row = [&](Index y, float sign) {
      if (y < 0 || y >= shape.rows) return;
      k.add_products(values + y * shape.columns, &weights(y, 0), sign, shape.columns, strip.data());
    };
    for (Index y = 0; y < radius; ++y) add_row(y, 1);
    for (Index y = 0; y < shape.rows; ++y) {
      add_row(y + radius, 1);
      add_row(y - radius - 1, -1);
      k.window_sums(strip.data(), shape.columns, radius, padded.data(), &sums(y, 0));
    }
  });
  return sums;
}

}  // namespace striate::target
