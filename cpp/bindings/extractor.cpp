#include <array>

#include "convert.hpp"
#include "striate/congruency.hpp"
#include "striate/pooling.hpp"
#include "striate/spectrum.hpp"
#include "striate/structure.hpp"

namespace striate::python {
namespace {

using GridSize = std::pair<Index, Index>;

// An image, and as few transforms of it as the plans that it meets can share.
class SharedSpectrum {
 public:
  explicit SharedSpectrum(py::array pixels)
      : pixels_(std::move(pixels)), image_(to_image(pixels_)) {}

  SharedSpectrum(const SharedSpectrum&) = delete;
  SharedSpectrum& operator=(const SharedSpectrum&) = delete;

  [[nodiscard]] Index transforms() const { return std::ssize(spectra_); }

  // Each filter's mean, and then each one's standard deviation, as planes of the grid.
  Array<float> pool(const BankPlan& plan, GridSize grid, const Marks& mask, int threads) {
    static constexpr std::array kStatistics{Statistic::mean, Statistic::deviation};
    Array<float> pooled({2 * Index{plan.filters()}, grid.first, grid.second});
    const Stack<float> out = to_mutable_stack(pooled);
    const Pooling pooling{
        .mask = to_mask(mask), .statistics = kStatistics, .grid = {grid.first, grid.second}};
    released(threads, [&](const Execution& execution) {
      pooled_energy(under(plan, execution), pooling, out, execution);
    });
    return pooled;
  }

  // The maps of edges and of corners.
  Array<float> congruency(const BankPlan& plan, const Marks& mask, int threads) {
    Array<float> maps({Index{2}, image_.shape.rows, image_.shape.columns});
    const Stack<float> out = to_mutable_stack(maps);
    const CongruencySettings settings{.mask = to_mask(mask)};
    released(threads, [&](const Execution& execution) {
      phase_congruency(under(plan, execution), image_, settings, {out[0], out[1], {}, {}},
                       execution);
    });
    return maps;
  }

 private:
  const Spectrum& under(const BankPlan& plan, const Execution& execution) {
    for (Spectrum& spectrum : spectra_) {
      if (spectrum.share_with(plan)) return spectrum;
    }
    return spectra_.emplace_back(plan, image_, execution);
  }

  py::array pixels_;
  Image image_;
  std::vector<Spectrum> spectra_;
};

// The counts of BIFs, of GTT classes and of BIF columns. One that is not wanted has no columns.
std::vector<Array<std::int64_t>> class_counts(const py::array& pixels,
                                              const std::vector<double>& sigmas, double faintest,
                                              GridSize grid, const Marks& mask,
                                              std::array<bool, 3> wanted, int threads) {
  const Image image = to_image(pixels);
  const ClassCounting counting{sigmas, faintest, {grid.first, grid.second}, to_mask(mask)};
  const std::array widths{kBifClasses * std::ssize(sigmas), kGttClasses * std::ssize(sigmas),
                          kBifColumns};
  std::vector<Array<std::int64_t>> counts;
  std::array<View<std::int64_t>, 3> views;
  for (std::size_t i = 0; i < views.size(); ++i) {
    counts.push_back(Array<std::int64_t>({counting.grid.size(), wanted[i] ? widths[i] : 0}));
    if (wanted[i]) views[i] = to_mutable_view(counts[i]);
  }
  released(threads, [&](const Execution& execution) {
    count_classes(image, counting, {views[0], views[1], views[2]}, execution);
  });
  return counts;
}

const Area extractor_area("extractor", [](py::module_& area) {
  py::class_<SharedSpectrum>(area, "SharedSpectrum")
      .def(py::init<py::array>())
      .def_property_readonly("transforms", &SharedSpectrum::transforms)
      .def("pooled_energy", &SharedSpectrum::pool)
      .def("congruency_maps", &SharedSpectrum::congruency);
  area.def("count_classes", class_counts);
});

}  // namespace
}  // namespace striate::python
