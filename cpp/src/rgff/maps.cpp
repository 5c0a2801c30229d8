#include "rgff/maps.hpp"

#include "local/internal.hpp"

namespace striate::rgff {
namespace {

struct MapWorkspace {
  Buffer<float> maps;
  Buffer<RowSummary> rows;
};

// Holds two maps, since mirrored orientations arrive together.
class MapSink : public Sink {
 public:
  MapSink(const BankPlan& plan, const std::function<void(const EnergyMap&)>& visit)
      : orientations_(plan.bank().orientations),
        maps_(workspace_->maps.reserve(2 * plan.shape().size()), 2, plan.shape()),
        rows_(workspace_->rows.reserve(2 * plan.shape().rows), {2, plan.shape().rows}),
        visit_(visit) {}

  void take(const Tile& tile) override {
    const int slot = slot_of(tile.filter);
    dispatch<Kernels>([&](auto k) {
      for (Index y = 0; y < tile.shape.rows; ++y) {
        rows_(slot, tile.top + y) =
            k.copy(tile.energy.row(y), tile.shape.columns, maps_[slot].row(tile.top + y));
      }
    });
  }

  void finish(int filter) override {
    const int slot = slot_of(filter);
    EnergyMap map{filter, maps_[slot]};
    for (const RowSummary row : std::span(rows_.row(slot), rows_.columns)) {
      map.peak = std::max(map.peak, row.largest);
      map.power += row.squares;
    }
    map.power /= static_cast<double>(maps_.shape().size());
    visit_(map);
  }

 private:
  [[nodiscard]] int slot_of(int filter) const {
    return 2 * (filter % orientations_) > orientations_ ? 1 : 0;
  }

  Lease<MapWorkspace> workspace_;
  int orientations_;
  Stack<float> maps_;
  View<RowSummary> rows_;
  const std::function<void(const EnergyMap&)>& visit_;
};

}  // namespace

void for_energy_maps(const Spectrum& spectrum, std::span<const int> filters,
                     const Execution& execution,
                     const std::function<void(const EnergyMap&)>& visit) {
  MapSink sink(spectrum.plan(), visit);
  spectrum.stream({.filters = filters, .in_order = true, .normalised = true}, sink, execution);
}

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
  const Lease<Buffer<DiskStatistics>> buffer;
  const std::span disks(buffer->reserve(std::ssize(points)), points.size());
  disk_statistics(shares, points, radii, disks, execution);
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
