#include "striate/congruency.hpp"

#include "convert.hpp"

namespace striate::python {
namespace {

using namespace py::literals;

LogGaborBank make_bank(int scales, int orientations, double min_wavelength, double ratio,
                       double sigma_ratio, bool periodic) {
  return congruency_bank({scales, orientations, min_wavelength, ratio, sigma_ratio,
                          periodic ? Boundary::periodic : Boundary::reflect});
}

void measure(const BankPlan& plan, const py::array& batch, double k, double cutoff, double gain,
             Array<float> out, int threads) {
  const std::vector<Image> images = to_images(batch);
  const Stack<float> maps = to_mutable_stack(out);
  std::vector<CongruencyMaps> each(images.size());
  for (Index i = 0, n = std::ssize(images); i < n; ++i) {
    each[i] = {maps[i], maps[n + i], maps[2 * n + i], maps[3 * n + i]};
  }
  released(threads, [&](const Execution& execution) {
    phase_congruency(plan, images, {k, cutoff, gain}, each, execution);
  });
}

const Area area("congruency", [](py::module_& module) {
  module.def("make_bank", make_bank);
  module.def("measure", measure, "plan"_a, "images"_a, "k"_a, "cutoff"_a, "gain"_a,
             "out"_a.noconvert(), "threads"_a);
});

}  // namespace
}  // namespace striate::python
