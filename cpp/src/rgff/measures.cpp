#include "rgff/measures.hpp"

#include "local/internal.hpp"

namespace striate::rgff {

void strong_peaks(View<const float> values, float largest, std::vector<Point>& peaks,
                  const Execution& execution) {
  peaks.clear();
  if (largest > 0) peaks_above(values, kPeakFloor * largest, peaks, execution);
  if (peaks.empty()) peaks.push_back({});
}

void measure_disks(View<const float> shares, std::span<const Point> points,
                   std::span<const double> radii,
                   std::array<std::vector<float>, kFeatureCount>& features,
                   const Execution& execution) {
  List<DiskStatistics> disks(points.size());
  unit_disks(shares, points, radii, disks, execution);
  const auto keep = [&](std::vector<float>& feature, double DiskStatistics::* field) {
    for (Index p = 0; p < std::ssize(points) && !feature.empty(); ++p) {
      feature[p] = static_cast<float>(disks[p].*field);
    }
  };
  keep(features[2], &DiskStatistics::deviation);
  keep(features[3], &DiskStatistics::contrast);
  keep(features[4], &DiskStatistics::entropy);
}

}  // namespace striate::rgff
