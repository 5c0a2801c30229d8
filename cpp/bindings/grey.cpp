#include "striate/grey.hpp"

#include "convert.hpp"
#include "striate/missing.hpp"

namespace striate::python {
namespace {

py::tuple centre(const py::array& image, const std::optional<Array<bool>>& mask, int threads) {
  const Image source = to_image(image);
  Array<float> centred({source.shape.rows, source.shape.columns});
  const View<float> out = to_mutable_view(centred);
  const auto region = mask ? std::optional(to_view(*mask)) : std::nullopt;
  const GreyLevels levels = released(threads, [&](const Execution& execution) {
    return centred_grey(source, region, out, execution);
  });
  return py::make_tuple(centred, levels.level, levels.deviation);
}

void fill_in_place(Array<float> image, const Array<std::uint8_t>& present, int threads) {
  const View<float> pixels = to_mutable_view(image);
  const View<const std::uint8_t> marks = to_view(present);
  released(threads, [&](const Execution& execution) { fill_missing(pixels, marks, execution); });
}

Index drop_stuck(const py::array& image, Array<std::uint8_t> present, int threads) {
  const Image source = to_image(image);
  const View<std::uint8_t> marks = to_mutable_view(present);
  return released(threads, [&](const Execution& execution) {
    return drop_stuck_pixels(source, marks, execution);
  });
}

const Area grey_area("grey", [](py::module_& area) {
  area.def("centre", centre);
  area.def("fill_missing", fill_in_place, py::arg("image").noconvert(), py::arg("present"),
           py::arg("threads"));
  area.def("drop_stuck_pixels", drop_stuck, py::arg("image"), py::arg("present").noconvert(),
           py::arg("threads"));
});

}  // namespace
}  // namespace striate::python
