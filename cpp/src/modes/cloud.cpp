#include "modes/cloud.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "runtime/parallel.hpp"
#include "runtime/require.hpp"
#include "striate/mode.hpp"

namespace striate {
namespace {

// The frame needs only a rough median, taken from this many samples.
constexpr Index kFrameSamples = 63;

// Outliers are held at this many typical distances, where squares still fit a float.
constexpr float kFarthest = 1e12F;

constexpr Index kPanelsPerTask = 64;

// Elimination may magnify float32 rounding up to this fraction of a sample's size.
constexpr float kOffTheFlat = 1e-4F;

// Steps of about 0.618 n, modulo n, visit every row once and are evenly spread at every length.
void shuffle_rows(Index* rows, Index count) {
  auto step = static_cast<Index>(0.6180339887498949 * static_cast<double>(count));
  while (std::gcd(step, count) != 1) ++step;
  for (Index entry = 0, row = 0; entry < count; ++entry) {
    rows[entry] = row;
    row += row + step < count ? step : step - count;
  }
}

double median(std::vector<double>& values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::nth_element(values.begin(), middle, values.end());
  return *middle;
}

template <class T>
void require_finite(const Samples<T>& samples, Index row) {
  for (Index j = 0; j < samples.columns; ++j) {
    require(std::isfinite(samples(row, j)), "the samples have a non-finite value (",
            std::isnan(samples(row, j)) ? "NaN" : "infinity", ") at row ", row, ", column ", j);
  }
}

template <class T>
Frame choose_frame(const Samples<T>& samples, const std::vector<double>& axis_weights,
                   const Index* rows) {
  const Index count = std::min(samples.rows, kFrameSamples);
  for (Index i = 0; i < count; ++i) require_finite(samples, rows[i]);
  Frame frame{{}, axis_weights};
  std::vector<double> column(count);
  for (Index j = 0; j < samples.columns; ++j) {
    for (Index i = 0; i < count; ++i) column[i] = samples(rows[i], j);
    frame.origin.push_back(median(column));
  }
  // Repeated samples may lie on the origin itself: look on until enough others have been seen.
  std::vector<double> reaches;
  for (Index i = 0; i < samples.rows && std::ssize(reaches) < count; ++i) {
    double reach = 0;
    for (Index j = 0; j < samples.columns; ++j) {
      reach = std::max(reach, axis_weights[j] * std::abs(samples(rows[i], j) - frame.origin[j]));
    }
    if (reach > 0) reaches.push_back(reach);
  }
  const double unit = reaches.empty() ? 1 : median(reaches);
  require(unit >= std::numeric_limits<double>::min(), "the samples differ by about ", unit,
          ", which is too little for float64, so rescale them");
  for (double& scale : frame.scale) scale /= unit;
  return frame;
}

template <class T>
void load_panel(const Samples<T>& samples, const Frame& frame, Index first, Cloud& cloud) {
  const Index count = std::min(kPanelWidth, cloud.count() - first);
  const Index* rows = cloud.rows() + first;
  const T* from[kPanelWidth];
  for (Index i = 0; i < kPanelWidth; ++i) from[i] = &samples(rows[std::min(i, count - 1)], 0);
  float* panel = cloud.sample(first);
  Index outliers = 0;
  dispatch<ModeKernels>([&](auto k) {
    k.transpose(from, samples.columns, frame.origin.data(), frame.scale.data(), panel);
    outliers = k.count_beyond(panel, samples.columns * kPanelWidth, kFarthest);
  });
  if (outliers == 0) return;
  for (Index i = 0; i < count; ++i) require_finite(samples, rows[i]);
  for (Index i = 0; i < samples.columns * kPanelWidth; ++i) {
    panel[i] = std::clamp(panel[i], -kFarthest, kFarthest);
  }
}

}  // namespace

template <class T>
Samples<T>::Samples(std::span<const View<const T>> pieces) {
  for (const View<const T>& piece : pieces) {
    columns = pieces[0].columns;
    require(piece.columns == columns, "every piece must have ", columns, " columns, not ",
            piece.columns);
    rows += piece.rows;
  }
  require(columns >= 1 && columns <= kMaxModeDimensions, "samples must have 1 to ",
          kMaxModeDimensions, " dimensions, not ", columns, "; each row is one sample");
  starts.reserve(rows);
  for (const View<const T>& piece : pieces) {
    for (Index row = 0; row < piece.rows; ++row) starts.push_back(piece.row(row));
    piece_of.resize(starts.size(), static_cast<std::int32_t>(&piece - pieces.data()));
  }
}

void Cloud::reset(Index count, Index dims) {
  count_ = count;
  dims_ = dims;
  const Index entries = panels_for(count) * kPanelWidth;
  values_.reserve(entries * dims);
  rows_.reserve(entries);
  std::fill_n(sample(entries - kPanelWidth), kPanelWidth * dims, 0.0F);
}

template <class T>
Frame load_cloud(const Samples<T>& samples, const std::vector<double>& axis_weights, Cloud& cloud,
                 const Execution& execution) {
  cloud.reset(samples.rows, samples.columns);
  shuffle_rows(cloud.rows(), samples.rows);
  Frame frame = choose_frame(samples, axis_weights, cloud.rows());
  for_runs(samples.rows, kPanelsPerTask * kPanelWidth, execution, [&](Index first, Index end, int) {
    for (; first < end; first += kPanelWidth) load_panel(samples, frame, first, cloud);
  });
  return frame;
}

// Gaussian elimination on the rows (x, 1), one at a time, until they span everything.
Index spanned_dimensions(const Cloud& cloud, const Execution& execution) {
  const Index side = cloud.dims() + 1;
  const auto smaller = [](float a, float b) { return std::abs(a) < std::abs(b); };
  std::vector<float> basis(side * side);
  std::vector<Index> pivots;
  const Index tried = std::min(cloud.count(), side + kPanelWidth);
  for (Index entry = 0; entry < tried && std::ssize(pivots) < side; ++entry) {
    checkpoint(execution);
    float* row = &basis[std::ssize(pivots) * side];
    for (Index j = 0; j < cloud.dims(); ++j) row[j] = cloud.sample(entry)[j * kPanelWidth];
    row[cloud.dims()] = 1;
    const float size = std::abs(*std::max_element(row, row + side, smaller));
    if (size * kOffTheFlat > 1) continue;  // A wild outlier says nothing about the rest.
    for (Index k = 0; k < std::ssize(pivots); ++k) {
      const float* earlier = &basis[k * side];
      const float amount = row[pivots[k]];
      for (Index j = 0; j < side; ++j) row[j] -= amount * earlier[j];
    }
    const Index pivot = std::max_element(row, row + side, smaller) - row;
    const float left = row[pivot];
    if (std::abs(left) <= kOffTheFlat * size) continue;
    for (Index j = 0; j < side; ++j) row[j] /= left;
    pivots.push_back(pivot);
  }
  return std::max<Index>(std::ssize(pivots) - 1, 1);
}

template struct Samples<float>;
template struct Samples<double>;
template Frame load_cloud(const Samples<float>&, const std::vector<double>&, Cloud&,
                          const Execution&);
template Frame load_cloud(const Samples<double>&, const std::vector<double>&, Cloud&,
                          const Execution&);

}  // namespace striate
