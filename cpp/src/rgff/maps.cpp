#include "rgff/maps.hpp"

#include "local/internal.hpp"

namespace striate::rgff {
namespace {

constexpr Index kPrivatePixels = Index{1} << 22;

struct MapWorkspace {
  Buffer<float> maps;
  Buffer<RowSummary> rows;
};

class MapSink : public Sink {
 public:
  MapSink(const BankPlan& plan, Index slots, const std::function<void(const EnergyMap&)>& visit)
      : maps_(workspace_->maps.reserve(slots * plan.shape().size()), slots, plan.shape()),
        rows_(workspace_->rows.reserve(slots * plan.shape().rows), {slots, plan.shape().rows}),
        slots_(plan.filters()),
        visit_(visit) {}

  void take(const Tile& tile) override {
    const int slot = tile.slot;
    if (tile.top == 0) slots_[tile.filter] = slot;
    dispatch<Kernels>([&](auto k) {
      for (Index y = 0; y < tile.shape.rows; ++y) {
        rows_(slot, tile.top + y) =
            k.copy(tile.energy.row(y), tile.shape.columns, maps_[slot].row(tile.top + y));
      }
    });
  }

  void finish(int filter) override {
    const int slot = slots_[filter];
    EnergyMap map{filter, maps_[slot]};
    for (const RowSummary row : std::span(rows_.row(slot), rows_.columns)) {
      map.peak = std::max(map.peak, row.largest);
      map.power += row.squares;
    }
    map.power /= static_cast<double>(maps_.shape().size());
    visit_(map);
  }

 private:
  Lease<MapWorkspace> workspace_;
  Stack<float> maps_;
  View<RowSummary> rows_;
  std::vector<int> slots_;
  const std::function<void(const EnergyMap&)>& visit_;
};

}  // namespace

void for_energy_maps(const Spectrum& spectrum, std::span<const int> filters,
                     const Execution& execution,
                     const std::function<void(const EnergyMap&)>& visit) {
  // Small maps go one to a thread, which needs no waiting; large ones are shared, to save memory.
  const Index workers = worker_count(execution);
  const bool shared = workers * spectrum.plan().shape().size() > kPrivatePixels;
  MapSink sink(spectrum.plan(), shared ? 2 : 2 * workers, visit);
  spectrum.stream({.filters = filters, .in_order = shared, .normalised = true}, sink, execution);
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
