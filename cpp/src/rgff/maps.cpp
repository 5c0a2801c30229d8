#include "rgff/maps.hpp"

#include <vector>

#include "rgff/kernels.hpp"
#include "runtime/parallel.hpp"

namespace striate::rgff {
namespace {

constexpr Index kPrivatePixels = Index{1} << 22;

// Gathers each filter's tiles into the map of its Tile::slot, and visits the map once it is whole.
class MapSink : public Sink {
 public:
  MapSink(const BankPlan& plan, Index slots, const std::function<void(const EnergyMap&)>& visit)
      : maps_(map_memory_.reserve(slots * plan.shape().size()), slots, plan.shape()),
        rows_(row_memory_.reserve(slots * plan.shape().rows), {slots, plan.shape().rows}),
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
  Buffer<float> map_memory_;
  Buffer<RowSummary> row_memory_;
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

}  // namespace striate::rgff
