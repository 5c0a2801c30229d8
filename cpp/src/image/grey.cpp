#include "striate/grey.hpp"

#include <algorithm>
#include <cmath>

#include "image/pixels.hpp"
#include "runtime/overlap.hpp"
#include "runtime/parallel.hpp"
#include "runtime/require.hpp"
#include "runtime/scratch.hpp"

namespace striate {
namespace {

struct GreyMoments {
  double count = 0;
  double mean = 0;
  double squares = 0;  // about the mean
};

// Sums about the first value are exactly zero for a constant run, and cancel little otherwise.
GreyMoments run_moments(const float* values, Index count) {
  double sum = 0;
  double squares = 0;
  for (Index i = 0; i < count; ++i) {
    const double offset = static_cast<double>(values[i]) - values[0];
    sum += offset;
    squares += offset * offset;
  }
  const auto n = static_cast<double>(count);
  return {n, values[0] + sum / n, squares - sum * sum / n};
}

// Chan, Golub and LeVeque's rule for the moments of a union.
void merge(GreyMoments& whole, const GreyMoments& part) {
  if (part.count == 0) return;
  const double step = part.mean - whole.mean;
  const double share = part.count / (whole.count + part.count);
  whole.squares += part.squares + step * step * whole.count * share;
  whole.mean += step * share;
  whole.count += part.count;
}

// Adds each run of chosen pixels in a row; all of it if `chosen` is null.
void add_row(const float* values, const bool* chosen, Index columns, GreyMoments& whole) {
  for (Index first = 0, last = columns; first < columns; first = last) {
    if (chosen != nullptr) {
      first = std::find(chosen + first, chosen + columns, true) - chosen;
      last = std::find(chosen + first, chosen + columns, false) - chosen;
    }
    if (first == last) return;
    merge(whole, run_moments(values + first, last - first));
  }
}

}  // namespace

GreyLevels centred_grey(const Image& image, std::optional<View<const bool>> region,
                        View<float> centred, const Execution& execution) {
  require_apart(image, centred);
  const Shape shape = image.shape;
  require(centred.shape() == shape, "the output is ", centred.shape(), " and the image ", shape);
  if (region) {
    require(region->shape() == shape, "the mask is ", region->shape(), " and the image ", shape);
  }
  const Survey levels = survey(image, execution);

  const Index band_rows = 1 + 65536 / shape.columns;
  List<GreyMoments> bands(ceil_div(shape.rows, band_rows));
  parallel_for(std::ssize(bands), execution, [&](Index band, int) {
    for (Index y = band * band_rows; y < std::min(shape.rows, (band + 1) * band_rows); ++y) {
      read_row(image, y, levels, centred.row(y));
      add_row(centred.row(y), region ? region->row(y) : nullptr, shape.columns, bands[band]);
    }
  });

  GreyMoments whole;
  for (const GreyMoments& band : bands) merge(whole, band);
  require(whole.count > 0, "the mask is empty: it selects no pixel");
  return {levels.mean, levels.scale, std::sqrt(std::max(whole.squares, 0.0) / whole.count),
          whole.mean};
}

}  // namespace striate
