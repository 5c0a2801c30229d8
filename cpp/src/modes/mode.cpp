#include "striate/mode.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "modes/climb.hpp"
#include "modes/starts.hpp"
#include "runtime/parallel.hpp"
#include "runtime/require.hpp"

namespace striate {
namespace {

// The first aperture has z = √n / 3.
constexpr double kWideShare = 1.0 / 9;

// The thread keeps the memory of up to this many values for its next call, and frees more.
constexpr Index kMostKept = Index{1} << 25;

void check(const ModeOptions& options) {
  require_within("shrinkage", options.shrinkage, 0, 1);
  require_within("the largest share", options.largest_share, 0, 1);
  require(options.starts >= 1, "starts must be at least 1");
  require(options.tolerance > 0, "tolerance must be positive");
  require(options.max_iterations >= 1, "max_iterations must be at least 1");
}

template <class T>
bool all_equal(const Samples<T>& samples) {
  for (Index i = 0; i < samples.rows; ++i) {
    for (Index j = 0; j < samples.columns; ++j) {
      if (samples(i, j) != samples(0, j) || std::isinf(samples(i, j))) return false;
    }
  }
  return samples.rows > 0;
}

template <class T>
std::vector<double> row_of(const Samples<T>& samples, Index row) {
  std::vector<double> values(samples.columns);
  for (Index j = 0; j < samples.columns; ++j) values[j] = samples(row, j);
  return values;
}

template <class T>
Mode only_value(const Samples<T>& samples) {
  const auto count = static_cast<double>(samples.rows);
  return {{Peak{row_of(samples, 0), std::vector<double>(samples.columns * samples.columns, 0),
                std::numeric_limits<double>::infinity(), count, 0, true}},
          std::vector<float>(samples.rows, static_cast<float>(1 / count))};
}

// Two repeated samples both score infinity, and the more frequent one wins.
bool better(const Peak& a, const Peak& b) {
  return std::pair(a.score, a.effective_samples) > std::pair(b.score, b.effective_samples);
}

void leave_frame(Peak& peak, const Frame& frame) {
  const Index dims = std::ssize(peak.location);
  for (Index i = 0; i < dims; ++i) {
    peak.location[i] = frame.origin[i] + peak.location[i] / frame.scale[i];
    peak.score += std::log(frame.scale[i]);
    for (Index j = 0; j < dims; ++j) {
      peak.covariance[i * dims + j] =
          peak.covariance[i * dims + j] / frame.scale[i] / frame.scale[j];
    }
  }
}

template <class T>
Mode search(const Samples<T>& samples, const ModeOptions& options, const Execution& execution) {
  check(options);
  const Index needed = samples_needed(options.pessimism);
  const Metric metric(options.metric, samples.columns);
  if (all_equal(samples)) return only_value(samples);
  require(samples.rows >= needed, "finding a mode needs at least ", needed,
          " samples (twice the pessimism squared), but there are ", samples.rows);

  Cloud cloud;
  Neighbourhood neighbourhood(samples.piece_of, options.largest_share);
  const Frame frame = load_cloud(samples, metric.axis_weights, cloud, execution);
  const Index spanned = spanned_dimensions(cloud, execution);

  Mode mode;
  std::optional<Scout> scout;
  std::optional<Start> start = Start{std::vector<float>(samples.columns, 0), kWideShare};
  while (start) {
    std::vector<float> shares;
    Peak peak = climb(cloud, spanned, *start, metric, options, neighbourhood, shares, execution);
    const auto place = std::ranges::upper_bound(mode.peaks, peak, better);
    if (place == mode.peaks.begin()) mode.weights = std::move(shares);
    mode.peaks.insert(place, std::move(peak));
    if (std::ssize(mode.peaks) == options.starts) break;
    checkpoint(execution);
    if (!scout) scout.emplace(cloud, spanned, options.starts);
    start = scout->next(mode.peaks);
  }

  for (Peak& peak : mode.peaks) leave_frame(peak, frame);
  if (mode.peaks[0].score == std::numeric_limits<double>::infinity()) {
    // A repeated sample is returned exactly, not as float32 has it.
    const Index row = std::ranges::max_element(mode.weights) - mode.weights.begin();
    mode.peaks[0].location = row_of(samples, row);
  }
  return mode;
}

template <class T>
Mode find(const Samples<T>& samples, const ModeOptions& options, const Execution& execution) {
  Mode mode = search(samples, options, execution);
  if (samples.rows * samples.columns > kMostKept) free_idle_blocks();
  return mode;
}

}  // namespace

Index samples_needed(double pessimism) {
  require_within("pessimism", pessimism, 1, 1e6);
  return static_cast<Index>(std::ceil(2 * pessimism * pessimism));
}

Mode find_mode(View<const float> samples, const ModeOptions& options, const Execution& execution) {
  return find_mode(std::span(&samples, 1), options, execution);
}

Mode find_mode(View<const double> samples, const ModeOptions& options, const Execution& execution) {
  return find_mode(std::span(&samples, 1), options, execution);
}

Mode find_mode(std::span<const View<const float>> pieces, const ModeOptions& options,
               const Execution& execution) {
  return find(Samples(pieces), options, execution);
}

Mode find_mode(std::span<const View<const double>> pieces, const ModeOptions& options,
               const Execution& execution) {
  return find(Samples(pieces), options, execution);
}

}  // namespace striate
