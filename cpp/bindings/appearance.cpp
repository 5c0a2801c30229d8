#include "striate/appearance.hpp"

#include "convert.hpp"

namespace striate::python {
namespace {

void light_into(const py::array& image, bool srgb, std::array<float, 3> gains, Array<float> light,
                std::optional<Array<float>> lightness, int threads) {
  const Image source = to_image(image);
  const Stack<float> planes = to_mutable_stack(light);
  const View<float> mean = lightness ? to_mutable_view(*lightness) : View<float>{};
  released(threads, [&](const Execution& execution) {
    resample_light(source, {srgb, gains}, planes, mean, execution);
  });
}

void lab_in_place(Array<float> light, int threads) {
  const Stack<float> planes = to_mutable_stack(light);
  released(threads, [&](const Execution& execution) { light_to_lab(planes, execution); });
}

std::vector<double> band_energies(const Array<float>& values, const Marks& region,
                                  std::size_t bands, double sigma, double blurred,
                                  const Marks& counted, int threads) {
  const View<const float> plane = to_view(values);
  const View<const std::uint8_t> inside = to_mask(region);
  const Granularity options{sigma, blurred, to_mask(counted)};
  std::vector<double> energies(bands);
  released(threads, [&](const Execution& execution) {
    granularity(plane, inside, energies, options, execution);
  });
  return energies;
}

const Area appearance_area("appearance", [](py::module_& area) {
  area.def("resample_light", light_into, py::arg("image"), py::arg("srgb"), py::arg("gains"),
           py::arg("light").noconvert(), py::arg("lightness").noconvert(), py::arg("threads"));
  area.def("light_to_lab", lab_in_place, py::arg("light").noconvert(), py::arg("threads"));
  area.def("granularity", band_energies);
});

}  // namespace
}  // namespace striate::python
