#include "striate/congruency.hpp"

#include "convert.hpp"

namespace striate::python {
namespace {

using namespace py::literals;

LogGaborBank make_congruency_bank(int scales, int orientations, double min_wavelength, double ratio,
                                  double sigma_ratio, bool periodic) {
  return congruency_bank({scales, orientations, min_wavelength, ratio, sigma_ratio,
                          periodic ? Boundary::periodic : Boundary::reflect});
}

void measure_congruency(const BankPlan& plan, const py::array& batch, double k, double cutoff,
                        double gain, const Marks& mask, Array<float> out, int threads) {
  const std::vector<Image> images = to_images(batch);
  const Stack<float> maps = to_mutable_stack(out);
  std::vector<CongruencyMaps> each(images.size());
  for (Index i = 0, n = std::ssize(images); i < n; ++i) {
    each[i] = {maps[i], maps[n + i], maps[2 * n + i], maps[3 * n + i]};
  }
  const CongruencySettings settings{k, cutoff, gain, to_mask(mask)};
  released(threads, [&](const Execution& execution) {
    phase_congruency(plan, images, settings, each, execution);
  });
}

const Area congruency_area("congruency", [](py::module_& module) {
  module.def("make_bank", make_congruency_bank);
  module.def("measure", measure_congruency, "plan"_a, "images"_a, "k"_a, "cutoff"_a, "gain"_a,
             "mask"_a, "out"_a.noconvert(), "threads"_a);
});

}  // namespace
}  // namespace striate::python
