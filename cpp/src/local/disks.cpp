// Statistics over disks: from row prefix sums where they pay and are accurate, else directly.
#include "local/disks.hpp"

#include <array>
#include <cmath>
#include <limits>

#include "image/pixels.hpp"
#include "local/internal.hpp"

namespace striate {
namespace {

constexpr Index kMostInRun = 256;

Index root(Index n) { return static_cast<Index>(std::sqrt(static_cast<double>(n))); }

Disk disk_at(Point centre, double radius) {
  // The margin keeps a pixel whose distance, rounded, is the radius.
  const double capped = std::min(radius, 2.0 * kMaxSide);
  const auto squared = static_cast<Index>(capped * capped * (1 + 1e-15));
  return {centre.row, centre.column, squared, root(squared)};
}

// Calls visit(y, first, last) for each row of the clipped disk; `last` is one past its end.
template <class Visit>
void for_chords(Shape shape, Disk disk, const Visit& visit) {
  const Index end = std::min(shape.rows, disk.row + disk.reach + 1);
  for (Index y = std::max<Index>(0, disk.row - disk.reach); y < end; ++y) {
    const Index half = root(disk.squared_radius - (y - disk.row) * (y - disk.row));
    visit(y, std::max<Index>(0, disk.column - half),
          std::min(shape.columns, disk.column + half + 1));
  }
}

double scatter(const DiskTotals& disk) {
  return disk.totals.squares - disk.totals.sum * disk.totals.sum / disk.pixels;
}

DiskStatistics statistics(const DiskTotals& disk, double origin, double unit) {
  const double share = 1 / disk.pixels;
  const double mean = origin + disk.totals.sum * share;
  const double variance = scatter(disk) * share;
  DiskStatistics result{.mean = mean * unit};
  if (variance > 0) {
    result.deviation = std::sqrt(variance) * unit;
    result.contrast = variance / mean * unit;
    result.entropy = std::max(0.0, std::log(mean * disk.pixels) - disk.totals.logs * share / mean);
  } else {
    result.entropy = std::log(disk.pixels);
  }
  if (disk.totals.tally > 0.5) result.entropy = std::numeric_limits<double>::quiet_NaN();
  return result;
}

template <class T>
class Disks {
 public:
  Disks(View<const T> values, Scaling scaling, bool tabulated, const Execution& execution)
      : values_(values), scaling_(scaling), unit_(1 / scaling.gain) {
    const Shape shape{values.rows, values.columns + 1};
    const Shape chords{worker_count(execution), shape.columns};
    chords_ = {chord_memory_.reserve(chords.size()), chords};
    if (!tabulated) return;
    table_ = {table_memory_.reserve(shape.size()), shape};
    for_rows(shape, execution, [&](Index y, int) {
      dispatch<DiskKernels>(
          [&](auto k) { k.accumulate(values.row(y), values.columns, scaling, table_.row(y)); });
    });
  }

  void measure(std::span<const Disk> disks, DiskStatistics* out, int worker) const {
    std::array<DiskTotals, kMostInRun> found;
    if (table_.data != nullptr) {
      dispatch<DiskKernels>(
          [&](auto k) { k.look_up(table_, disks.data(), std::ssize(disks), found.data()); });
    }
    for (Index i = 0; i < std::ssize(disks); ++i) {
      // Prefix sums may be too large for the disk's variance to survive their rounding.
      const bool accurate = table_.data != nullptr && scatter(found[i]) > 1e-8 * found[i].magnitude;
      out[i] = accurate ? statistics(found[i], scaling_.origin, unit_) : add_up(disks[i], worker);
    }
  }

 private:
  [[nodiscard]] bool known_flat(Disk disk) const {
    bool flat = table_.data != nullptr;
    for_chords(values_.shape(), disk, [&](Index y, Index first, Index last) {
      if (!flat) return;
      const double tally = table_(y, last).tally - table_(y, first + 1).tally;
      flat = values_(y, first) == values_(disk.row, disk.column) && tally == std::floor(tally);
    });
    return flat;
  }

  // Sums a disk directly. Values are taken relative to the centre pixel, which lies at most
  // sqrt(pixels) deviations from their mean, so the variance survives the rounding.
  [[nodiscard]] DiskStatistics add_up(Disk disk, int worker) const {
    Scaling scaling = scaling_;
    scaling.origin = scaling.gain * values_(disk.row, disk.column);
    const bool flat = known_flat(disk);
    DiskTotals sums{};
    sums.totals.tally = scaling.origin < 0 ? 1 : 0;
    for_chords(values_.shape(), disk, [&](Index y, Index first, Index last) {
      sums.pixels += static_cast<double>(last - first);
      if (flat) return;
      dispatch<DiskKernels>([&](auto k) {
        k.accumulate(values_.row(y) + first, last - first, scaling, chords_.row(worker));
      });
      const PixelSums& chord = chords_(worker, last - first);
      sums.totals.sum += chord.sum;
      sums.totals.squares += chord.squares;
      sums.totals.logs += chord.logs;
      sums.totals.tally += chord.tally;
    });
    return statistics(sums, scaling.origin, unit_);
  }

  View<const T> values_;
  Scaling scaling_;
  double unit_;
  Buffer<PixelSums> chord_memory_;
  Buffer<PixelSums> table_memory_;
  View<PixelSums> chords_;  // a row for each worker
  View<PixelSums> table_;
};

template <class T>
void measure_disks(View<const T> values, Scaling scaling, std::span<const Point> points,
                   std::span<const double> radii, std::span<DiskStatistics> out,
                   const Execution& execution) {
  const auto pixels = static_cast<double>(values.shape().size());
  const auto cost = [&](double radius) {  // in pixels; starting a chord costs about 16
    return std::min(pixels, (2 * radius + 1) * (1.6 * radius + 16));
  };
  double work = 0;
  double largest = 0;
  for (const double radius : radii) {
    if (work <= pixels) work += cost(radius);
    if (radius > largest) largest = radius;
  }
  const Disks<T> disks(values, scaling, work > pixels, execution);
  // Even if every disk must be summed directly, a run stays short enough to cancel.
  const Index run = std::clamp<Index>(static_cast<Index>(3e7 / cost(largest)), 1, kMostInRun);
  for_runs(std::ssize(points), run, execution, [&](Index first, Index last, int worker) {
    std::array<Disk, kMostInRun> some;
    for (Index i = first; i < last; ++i) some[i - first] = disk_at(points[i], radii[i]);
    disks.measure(std::span(some).first(last - first), &out[first], worker);
  });
}

template <class T>
void checked_disks(View<const T> values, std::span<const Point> points,
                   std::span<const double> radii, std::span<DiskStatistics> out,
                   const Execution& execution) {
  const Survey levels = survey(values, execution);
  require(radii.size() == points.size() && out.size() == points.size(), "there are ", points.size(),
          " points, but ", radii.size(), " radii and ", out.size(), " outputs");
  require_inside(points, values.shape());
  for (const double radius : radii) {
    require(radius >= 0, "a radius is ", radius, "; radii must be 0 or more");
  }
  const double largest = std::max(std::abs(levels.low), std::abs(levels.high));
  const int exponent = largest > 0 ? std::clamp(std::ilogb(largest), -1000, 1000) : 0;
  const double gain = std::ldexp(1.0, -exponent);
  const Scaling scaling{gain, gain * std::clamp(0.0, levels.low, levels.high), false};
  measure_disks(values, scaling, points, radii, out, execution);
}

}  // namespace

void unit_disks(View<const float> values, std::span<const Point> points,
                std::span<const double> radii, std::span<DiskStatistics> out,
                const Execution& execution) {
  measure_disks(values, {.gain = 1, .origin = 0, .quick_logs = true}, points, radii, out,
                execution);
}

void disk_statistics(View<const float> values, std::span<const Point> points,
                     std::span<const double> radii, std::span<DiskStatistics> out,
                     const Execution& execution) {
  checked_disks(values, points, radii, out, execution);
}

void disk_statistics(View<const double> values, std::span<const Point> points,
                     std::span<const double> radii, std::span<DiskStatistics> out,
                     const Execution& execution) {
  checked_disks(values, points, radii, out, execution);
}

}  // namespace striate
