// Section 3: active filters and fixation points.
#include <bit>

#include "rgff/checks.hpp"
#include "rgff/lattice.hpp"
#include "rgff/maps.hpp"
#include "rgff/measures.hpp"
#include "runtime/scratch.hpp"

namespace striate::rgff {
namespace {

constexpr double kShareOfClump = 0.1;
constexpr double kShareOfBank = 0.03;
constexpr double kRoundingError = 1e-6;  // of the image's range

// Which of a filter's peaks are kept.
struct PeakChoice {
  Index most = 0;
  bool evenly = false;  // over their ranks, instead of the strongest
};

// Every filter is measured at every filter's points, so their number must be bounded.
PeakChoice peak_choice(Shape shape, const Options& options) {
  const auto side = static_cast<Index>(std::sqrt(static_cast<double>(shape.size())));
  const Index most = std::clamp<Index>(side / 4, 64, 1024);
  return {options.published() ? 3 * most : most, options.published()};
}

void keep_peaks(const EnergyMap& map, PeakChoice choice, FilterActivity& filter,
                const Execution& execution) {
  std::vector<Point> peaks;
  strong_peaks(map.values, map.peak, peaks, execution);
  // Each key holds a peak's height, inverted so that the strongest sorts first, and then its index.
  // Positive floats are in the same order as their bits.
  List<std::uint64_t> ranking;
  for (const Point peak : peaks) {
    const std::uint64_t weakness = ~std::bit_cast<std::uint32_t>(map.values(peak.row, peak.column));
    ranking.push_back(weakness << 32 | ranking.size());
  }
  filter.peak_count = std::ssize(peaks);
  const Index kept = std::min(filter.peak_count, choice.most);
  const Index ranked = choice.evenly ? filter.peak_count : kept;
  std::nth_element(ranking.begin(), ranking.begin() + ranked, ranking.end());
  std::sort(ranking.begin(), ranking.begin() + ranked);
  filter.peaks.resize(kept);
  for (Index i = 0; i < kept; ++i) {
    filter.peaks[i] = peaks[ranking[(2 * i + 1) * ranked / (2 * kept)] & 0xffffffff];
  }
}

}  // namespace

void validate(const Options& options) {
  require(options.chosen_features() >= 1 && options.chosen_features() <= kAllFeatures,
          "choose at least one of the five features");
  require_within("the exponent", options.chosen_exponent(), 1, 64);
}

Activity scan_filters(const Spectrum& spectrum, const Options& options,
                      const Execution& execution) {
  validate(options);
  const BankPlan& plan = spectrum.plan();
  require_even_bank(plan.bank());
  Activity activity{plan.bank(), plan.shape(), std::vector<FilterActivity>(plan.filters())};
  if (spectrum.constant()) return activity;

  for_energy_maps(spectrum, {}, execution, [&](const EnergyMap& map) {
    FilterActivity& filter = activity.filters[map.filter];
    filter.peak = map.peak;
    filter.power = map.power;
    keep_peaks(map, peak_choice(plan.shape(), options), filter, execution);
  });
  return activity;
}

std::vector<int> active_filters(const Activity& activity) {
  require_activity(activity);
  const Lattice lattice(activity.bank);
  const int count = activity.bank.filters();
  const auto peak = [&](int filter) { return activity.filters[filter].peak; };
  std::vector<int> uphill(count);
  double floor = kRoundingError;
  for (int filter = 0; filter < count; ++filter) {
    floor = std::max(floor, kShareOfBank * peak(filter));
    uphill[filter] = filter;
    for (int other = 0; other < count; ++other) {
      if (peak(other) > peak(uphill[filter]) && lattice.adjacent(filter, other))
        uphill[filter] = other;
    }
  }
  std::vector<int> active;
  for (int filter = 0; filter < count; ++filter) {
    int summit = filter;
    while (uphill[summit] != summit) summit = uphill[summit];
    if (peak(filter) > std::max(floor, kShareOfClump * peak(summit))) active.push_back(filter);
  }
  return active;
}

Fixations fixation_points(const Activity& activity, std::span<const int> filters) {
  require_filters(filters, std::ssize(activity.filters));
  Fixations fixations{{filters.begin(), filters.end()}, {}, {0}, {}};
  for (const int filter : filters) {
    const std::vector<Point>& peaks = activity.filters[filter].peaks;
    fixations.points.insert(fixations.points.end(), peaks.begin(), peaks.end());
    fixations.starts.push_back(std::ssize(fixations.points));
    fixations.peak_counts.push_back(activity.filters[filter].peak_count);
  }
  return fixations;
}

}  // namespace striate::rgff
