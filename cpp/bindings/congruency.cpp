#include "convert.hpp"
#include "striate/congruency_parts.hpp"
#include "striate/monogenic.hpp"

namespace striate::python {
namespace {

using namespace py::literals;
using Outputs = std::vector<Array<float>>;
using LevelsTuple = std::tuple<double, double, double, std::optional<double>>;
using CoreTuple = std::tuple<Index, Index, Index, Index>;  // top, left, rows, columns

Boundary boundary_of(bool periodic) { return periodic ? Boundary::periodic : Boundary::reflect; }

LogGaborBank make_phase_bank(bool symmetry, int scales, int orientations, double min_wavelength,
                             double ratio, double sigma_ratio, bool periodic, bool gaussian,
                             std::optional<double> octaves, std::optional<double> degrees,
                             std::optional<double> lowpass, double tolerance) {
  const CongruencyFilters filters{scales, orientations, min_wavelength,
                                  ratio,  sigma_ratio,  boundary_of(periodic)};
  LogGaborBank bank = symmetry ? symmetry_bank(filters) : congruency_bank(filters);
  if (gaussian) bank.spread = Spread::gaussian;
  if (octaves) bank.bandwidth_octaves = *octaves;
  if (degrees) bank.bandwidth_degrees = degrees;
  bank.cutoff = lowpass;
  bank.sampling.tolerance = tolerance;
  validate(bank);
  return bank;
}

std::span<double> row_of(Array<double>& values, Index row) {
  const Index length = values.shape(values.ndim() - 1);
  return {values.mutable_data() + row * length, static_cast<std::size_t>(length)};
}

// Image i's planes of four maps, or of six if those by orientation are wanted.
CongruencyMaps congruency_maps(Outputs& out, Index i, Index orientations) {
  const auto plane = [&](int map) { return to_mutable_stack(out.at(map))[i]; };
  const auto planes = [&](int map) {
    if (map >= std::ssize(out)) return Stack<float>();
    const Stack<float> all = to_mutable_stack(out[map]);
    return Stack(all[i * orientations], orientations, all.stride);
  };
  return {plane(0), plane(1), plane(2), plane(3), planes(4), planes(5)};
}

void measure_congruency(const BankPlan& plan, const py::array& batch, double k, double cutoff,
                        double gain, const Marks& mask, const std::vector<double>& fixed,
                        Index tile_above, Outputs out, Array<double> thresholds, int threads) {
  const std::vector<Image> images = to_images(batch);
  std::vector<CongruencyMaps> each;
  each.reserve(images.size());
  for (Index i = 0; i < std::ssize(images); ++i) {
    each.push_back(congruency_maps(out, i, plan.bank().orientations));
    each.back().noise_threshold = row_of(thresholds, i);
  }
  const CongruencySettings settings{k, cutoff, gain, to_mask(mask), fixed, tile_above};
  released(threads, [&](const Execution& execution) {
    phase_congruency(plan, images, settings, each, execution);
  });
}

void measure_symmetry(const BankPlan& plan, const py::array& batch, double k, int polarity,
                      const Marks& mask, const std::vector<double>& fixed, Index tile_above,
                      Outputs out, Array<double> thresholds, int threads) {
  const std::vector<Image> images = to_images(batch);
  std::vector<SymmetryMaps> each;
  each.reserve(images.size());
  for (Index i = 0; i < std::ssize(images); ++i) {
    each.push_back(
        {to_mutable_stack(out.at(0))[i], to_mutable_stack(out.at(1))[i], row_of(thresholds, i)});
  }
  const SymmetrySettings settings{k, polarity, to_mask(mask), fixed, tile_above};
  released(threads, [&](const Execution& execution) {
    phase_symmetry(plan, images, settings, each, execution);
  });
}

void measure_monogenic(const BankPlan& plan, const py::array& batch, Outputs out, int threads) {
  const std::vector<Image> images = to_images(batch);
  std::vector<MonogenicMaps> each;
  each.reserve(images.size());
  for (Index i = 0; i < std::ssize(images); ++i) {
    const auto plane = [&](int map) { return to_mutable_stack(out.at(map))[i]; };
    each.push_back({plane(0), plane(1), plane(2)});
  }
  released(threads, [&](const Execution& execution) { monogenic(plan, images, each, execution); });
}

PhaseLevels to_levels(const LevelsTuple& levels) {
  const auto& [low, high, range, blank] = levels;
  return {low, high, range, blank};
}

ImagePart to_part(const py::array& window, const CoreTuple& core, const LevelsTuple& levels) {
  const auto [top, left, rows, columns] = core;
  return {to_image(window), {top, left, {rows, columns}}, to_levels(levels)};
}

// The steps of striate/congruency_parts.hpp.
void define_parts(py::module_& module) {
  module.attr("LEVELS_BLOCK") = kLevelsBlock;
  module.attr("NOISE_BINS") = kNoiseBins;
  module.def("halo", [](const LogGaborBank& bank, double error, Index most) {
    return released(0, [&](const Execution& how) { return phase_halo(bank, error, most, how); });
  });
  module.def("levels", [](const py::array& sample, int threads) {
    const Image image = to_image(sample);
    const PhaseLevels found =
        released(threads, [&](const Execution& how) { return phase_levels(image, {}, how); });
    return LevelsTuple{found.low, found.high, found.range, found.blank};
  });
  module.def(
      "tally_noise",
      [](const BankPlan& plan, const py::array& window, const CoreTuple& core,
         const LevelsTuple& levels, Array<std::int64_t> counts, int threads) {
        const ImagePart part = to_part(window, core, levels);
        const View<std::int64_t> totals = to_mutable_view(counts);
        return released(threads, [&](const Execution& how) {
          return tally_noise(plan, part, {}, totals, how);
        });
      },
      "plan"_a, "window"_a, "core"_a, "levels"_a, "counts"_a.noconvert(), "threads"_a);
  module.def("noise_thresholds", [](const LogGaborBank& bank, const LevelsTuple& levels,
                                    const Array<std::int64_t>& counts, double k) {
    std::vector<double> thresholds(bank.orientations);
    noise_thresholds(bank, to_levels(levels), to_view(counts), k, thresholds);
    return thresholds;
  });
  module.def(
      "measure_part",
      [](const BankPlan& plan, const py::array& window, const CoreTuple& core,
         const LevelsTuple& levels, double cutoff, double gain, const std::vector<double>& fixed,
         Outputs out, int threads) {
        const ImagePart part = to_part(window, core, levels);
        const CongruencyMaps maps = congruency_maps(out, 0, plan.bank().orientations);
        const CongruencySettings settings{.cutoff = cutoff, .gain = gain, .noise_threshold = fixed};
        released(threads,
                 [&](const Execution& how) { phase_congruency(plan, part, settings, maps, how); });
      },
      "plan"_a, "window"_a, "core"_a, "levels"_a, "cutoff"_a, "gain"_a, "fixed"_a,
      "out"_a.noconvert(), "threads"_a);
}

const Area congruency_area("congruency", [](py::module_& module) {
  module.attr("TILE_ABOVE") = kTileAbove;
  module.def("make_bank", make_phase_bank);
  module.def("bytes_needed", [](const LogGaborBank& bank, Index rows, Index columns, Index above) {
    return released(1, [&](const Execution&) { return phase_bytes(bank, {rows, columns}, above); });
  });
  module.def("measure_congruency", measure_congruency, "plan"_a, "images"_a, "k"_a, "cutoff"_a,
             "gain"_a, "mask"_a, "fixed"_a, "tile_above"_a, "out"_a.noconvert(),
             "thresholds"_a.noconvert(), "threads"_a);
  module.def("measure_symmetry", measure_symmetry, "plan"_a, "images"_a, "k"_a, "polarity"_a,
             "mask"_a, "fixed"_a, "tile_above"_a, "out"_a.noconvert(), "thresholds"_a.noconvert(),
             "threads"_a);
  module.def("monogenic_plan", [](double wavelength, double sigma_ratio, bool periodic, Index rows,
                                  Index columns) {
    return monogenic_plan({wavelength, sigma_ratio, boundary_of(periodic)}, {rows, columns});
  });
  module.def("measure_monogenic", measure_monogenic, "plan"_a, "images"_a, "out"_a.noconvert(),
             "threads"_a);
  define_parts(module);
});

}  // namespace
}  // namespace striate::python
