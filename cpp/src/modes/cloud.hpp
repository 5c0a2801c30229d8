// Samples as mean shift holds them: centred, scaled, shuffled, and in panels.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "modes/mode_kernels.hpp"
#include "runtime/scratch.hpp"
#include "striate/execution.hpp"
#include "striate/view.hpp"

namespace striate {

constexpr Index panels_for(Index samples) { return ceil_div(samples, kPanelWidth); }

// The caller's samples, wherever each one lies.
template <class T>
struct Samples {
  explicit Samples(std::span<const View<const T>> pieces);

  const T& operator()(Index row, Index column) const { return starts[row][column]; }

  Index rows = 0;
  Index columns = 0;
  std::vector<const T*> starts;
  List<std::int32_t> piece_of;  // By row.
};

// Samples in panels (see `kPanelWidth`). An entry is a sample's position in the cloud, and its row
// is its position in the caller's array.
class Cloud {
 public:
  // Makes room for `count` samples. The entries that complete the last panel are finite.
  void reset(Index count, Index dims);

  [[nodiscard]] Index count() const { return count_; }
  [[nodiscard]] Index dims() const { return dims_; }

  // The sample's first coordinate. The others follow at steps of `kPanelWidth`.
  [[nodiscard]] float* sample(Index entry) { return values_.data() + offset(entry); }
  [[nodiscard]] const float* sample(Index entry) const { return values_.data() + offset(entry); }
  [[nodiscard]] Index* rows() { return rows_.data(); }
  [[nodiscard]] const Index* rows() const { return rows_.data(); }

 private:
  [[nodiscard]] Index offset(Index entry) const {
    return entry / kPanelWidth * kPanelWidth * dims_ + entry % kPanelWidth;
  }

  Buffer<float> values_;
  Buffer<Index> rows_;
  Index count_ = 0;
  Index dims_ = 0;
};

// A cloud's coordinates are (x − origin) × scale. They are of order 1 whatever the caller's units
// and offsets, so float32 serves.
struct Frame {
  std::vector<double> origin;
  std::vector<double> scale;
};

// Fills `cloud` in an order such that any first part of it is a fair subsample. The origin is a
// median, and the scales are proportional to `axis_weights`.
template <class T>
Frame load_cloud(const Samples<T>& samples, const std::vector<double>& axis_weights, Cloud& cloud,
                 const Execution& execution);

// The dimension of the flat in which the first samples lie, and at least 1. Constant columns, and
// those that are linear in the others, do not count.
Index spanned_dimensions(const Cloud& cloud, const Execution& execution);

}  // namespace striate
