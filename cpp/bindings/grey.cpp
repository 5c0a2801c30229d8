#include "striate/grey.hpp"

#include "convert.hpp"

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
  return py::make_tuple(centred, levels.scale, levels.deviation);
}

const Area kArea("grey", [](py::module_& area) { area.def("centre", centre); });

}  // namespace
}  // namespace striate::python
