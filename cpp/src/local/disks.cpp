// Statistics over disks: from row prefix sums where they pay and are accurate, else directly.
#include <cmath>
#include <limits>

#include "local/internal.hpp"
#include "local/kernels.hpp"
#include "runtime/pixels.hpp"

namespace striate {
namespace {

// Totals over a row's first pixels. The counts are exact, so flat disks are known for certain.
struct Prefix {
  Moments moments;
  std::int32_t changes;  // pixels that differ from the one on their left
  std::int32_t negatives;
};

struct DiskWorkspace {
  Buffer<Prefix> table;
  Buffer<double> scratch;
};

// Sums over a disk, of values scaled by a power of two so that their squares cannot overflow.
struct DiskSums {
  Moments moments{};
  double origin = 0;
  Index pixels = 0;
  bool negative = false;

  [[nodiscard]] double scatter() const {
    return moments.squares - moments.sum * moments.sum / static_cast<double>(pixels);
  }
};

// Calls visit(y, first, last) for each row of the clipped disk; `last` is one past its end.
template <class Visit>
void for_chords(Shape shape, Point centre, double radius, const Visit& visit) {
  // The margin keeps a pixel whose distance, rounded, is the radius.
  const double capped = std::min(radius, 2.0 * kMaxSide);
  const auto squared = static_cast<Index>(capped * capped * (1 + 1e-15));
  const auto root = [](Index n) { return static_cast<Index>(std::sqrt(static_cast<double>(n))); };
  const Index reach = root(squared);
  const Index end = std::min(shape.rows, centre.row + reach + 1);
  for (Index y = std::max<Index>(0, centre.row - reach); y < end; ++y) {
    const Index half = root(squared - (y - centre.row) * (y - centre.row));
    visit(y, std::max<Index>(0, centre.column - half),
          std::min(shape.columns, centre.column + half + 1));
  }
}

template <class T>
class Disks {
 public:
  Disks(View<const T> values, const Survey& levels, const Execution& execution)
      : values_(values), slot_(round_up(values.columns, kMaxLanes)) {
    const double largest = std::max(std::abs(levels.low), std::abs(levels.high));
    const int exponent = largest > 0 ? std::clamp(std::ilogb(largest), -1000, 1000) : 0;
    gain_ = std::ldexp(1.0, -exponent);
    origin_ = gain_ * std::clamp(0.0, levels.low, levels.high);
    workspace_->scratch.reserve(2 * slot_ * worker_count(execution));
  }

  void tabulate(const Execution& execution) {
    const Shape shape{values_.rows, values_.columns + 1};
    table_ = {workspace_->table.reserve(shape.size()), shape};
    for_runs(shape.rows, rows_per_run(shape), execution, [&](Index first, Index last, int worker) {
      for (Index y = first; y < last; ++y) tabulate_row(y, worker);
    });
  }

  [[nodiscard]] DiskStatistics measure(Point centre, double radius, int worker) const {
    DiskSums sums;
    if (table_.data == nullptr || !look_up(centre, radius, sums)) {
      sums = add_up(centre, radius, worker);
    }
    const auto pixels = static_cast<double>(sums.pixels);
    const double mean = sums.origin + sums.moments.sum / pixels;
    const double variance = std::max(sums.scatter(), 0.0) / pixels;
    double entropy = std::log(pixels);
    if (sums.negative) {
      entropy = std::numeric_limits<double>::quiet_NaN();
    } else if (variance > 0) {
      entropy = std::max(0.0, std::log(mean * pixels) - sums.moments.logs / (mean * pixels));
    }
    return {mean / gain_, std::sqrt(variance) / gain_, variance > 0 ? variance / mean / gain_ : 0,
            entropy};
  }

 private:
  // Scaled values, followed `slot_` later by v ln v.
  const double* scaled(Index y, Index first, Index last, int worker) const {
    double* v = workspace_->scratch.data() + 2 * slot_ * worker;
    dispatch<LocalKernels>(
        [&](auto k) { k.scale(values_.row(y) + first, last - first, gain_, v, v + slot_); });
    return v;
  }

  static void add(Moments& moments, double offset, double log_term) {
    moments.sum += offset;
    moments.squares += offset * offset;
    moments.logs += log_term;
  }

  void tabulate_row(Index y, int worker) {
    const double* v = scaled(y, 0, values_.columns, worker);
    const double* logs = v + slot_;
    const double origin = origin_;
    Prefix* row = table_.row(y);
    Prefix total{};
    row[0] = total;
    double left = v[0];
    for (Index x = 0, columns = values_.columns; x < columns; ++x) {
      add(total.moments, v[x] - origin, logs[x]);
      total.changes += v[x] != left;
      total.negatives += v[x] < 0;
      left = v[x];
      row[x + 1] = total;
    }
  }

  // False if the prefix sums are too large for this disk's variance to survive their rounding.
  bool look_up(Point centre, double radius, DiskSums& result) const {
    DiskSums sums{.origin = origin_};
    double magnitude = 0;
    Index negatives = 0;
    for_chords(values_.shape(), centre, radius, [&](Index y, Index first, Index last) {
      const Prefix& before = table_(y, first);
      const Prefix& after = table_(y, last);
      sums.moments.sum += after.moments.sum - before.moments.sum;
      sums.moments.squares += after.moments.squares - before.moments.squares;
      sums.moments.logs += after.moments.logs - before.moments.logs;
      sums.pixels += last - first;
      negatives += after.negatives - before.negatives;
      magnitude += after.moments.squares;
    });
    sums.negative = negatives > 0;
    result = sums;
    if (sums.scatter() > 1e-8 * magnitude) return true;

    const T middle = values_(centre.row, centre.column);
    bool flat = true;
    for_chords(values_.shape(), centre, radius, [&](Index y, Index first, Index last) {
      flat = flat && values_(y, first) == middle &&
             table_(y, last).changes == table_(y, first + 1).changes;
    });
    result.moments = {};
    result.origin = gain_ * middle;
    return flat;
  }

  // About the centre pixel, whose offset from the mean is at most sqrt(pixels) deviations.
  [[nodiscard]] DiskSums add_up(Point centre, double radius, int worker) const {
    DiskSums sums{.origin = gain_ * values_(centre.row, centre.column)};
    for_chords(values_.shape(), centre, radius, [&](Index y, Index first, Index last) {
      const double* v = scaled(y, first, last, worker);
      for (Index i = 0; i < last - first; ++i) {
        add(sums.moments, v[i] - sums.origin, v[slot_ + i]);
        sums.negative |= v[i] < 0;
      }
      sums.pixels += last - first;
    });
    return sums;
  }

  View<const T> values_;
  Index slot_;
  double gain_ = 1;
  double origin_ = 0;
  Lease<DiskWorkspace> workspace_;
  View<Prefix> table_;
};

template <class T>
void measure_disks(View<const T> values, std::span<const Point> points,
                   std::span<const double> radii, std::span<DiskStatistics> out,
                   const Execution& execution) {
  const Survey levels = survey(values, execution);
  require(radii.size() == points.size() && out.size() == points.size(), "there are ", points.size(),
          " points, but ", radii.size(), " radii and ", out.size(), " outputs");
  require_inside(points, values.shape());
  const auto pixels = static_cast<double>(values.shape().size());
  double work = 0;  // in pixels; starting a chord costs about 16
  double largest = 1;
  for (const double radius : radii) {
    require(radius >= 0, "a radius is ", radius, "; radii must be 0 or more");
    const double cost = std::min(pixels, (2 * radius + 1) * (1.6 * radius + 16));
    work += cost;
    largest = std::max(largest, cost);
  }
  Disks<T> disks(values, levels, execution);
  if (work > 1.5 * pixels) disks.tabulate(execution);
  // Even if every disk must be summed directly, a run stays short enough to cancel.
  const auto run = static_cast<Index>(std::clamp(3e7 / largest, 1.0, 256.0));
  for_runs(std::ssize(points), run, execution, [&](Index first, Index last, int worker) {
    for (Index i = first; i < last; ++i) out[i] = disks.measure(points[i], radii[i], worker);
  });
}

}  // namespace

void disk_statistics(View<const float> values, std::span<const Point> points,
                     std::span<const double> radii, std::span<DiskStatistics> out,
                     const Execution& execution) {
  measure_disks(values, points, radii, out, execution);
}

void disk_statistics(View<const double> values, std::span<const Point> points,
                     std::span<const double> radii, std::span<DiskStatistics> out,
                     const Execution& execution) {
  measure_disks(values, points, radii, out, execution);
}

}  // namespace striate
