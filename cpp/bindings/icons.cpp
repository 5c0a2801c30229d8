#include "striate/icons.hpp"

#include "convert.hpp"

namespace striate::python {
namespace {

using namespace pybind11::literals;

void patches(const Array<float>& jets, double sigma, int norm, Array<float> out, int threads) {
  const auto planes = to_mutable_stack(out);
  const Index terms = jets.ndim() == 0 ? 1 : jets.shape(jets.ndim() - 1);
  if (jets.size() != planes.planes * terms) throw py::value_error("expected an icon for each jet");
  const View<const float> rows(jets.data(), {planes.planes, terms});
  released(threads, [&](const Execution& how) {
    patch_icons(rows, sigma, static_cast<Norm>(norm), planes, how);
  });
}

void mosaic(const py::array& pixels, double sigma, int order, int norm, double spacing,
            Array<float> out, int threads) {
  const Image image = to_image(pixels);
  const auto view = to_mutable_view(out);
  released(threads, [&](const Execution& how) {
    iconize(image, sigma, view, {order, static_cast<Norm>(norm), spacing}, how);
  });
}

const Area icons_area("icons", [](py::module_& area) {
  area.def("icon_side", icon_side);
  area.def("patch_icons", patches, "jets"_a, "sigma"_a, "norm"_a, "out"_a.noconvert(), "threads"_a);
  area.def("iconize", mosaic, "image"_a, "sigma"_a, "order"_a, "norm"_a, "spacing"_a,
           "out"_a.noconvert(), "threads"_a);
});

}  // namespace
}  // namespace striate::python
