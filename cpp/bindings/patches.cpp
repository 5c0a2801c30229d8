#include "striate/patches.hpp"

#include "convert.hpp"

namespace striate::python {
namespace {

using namespace pybind11::literals;

Array<float> read(const Array<float>& image, const Array<float>& offsets,
                  const Array<double>& frames, int threads) {
  const auto pixels = to_view(image);
  const auto samples = to_view(offsets);
  const auto places = to_view(frames);
  Array<float> patches({places.rows, samples.columns});
  const auto out = to_mutable_view(patches);
  released(threads, [&](const Execution& how) { read_patches(pixels, samples, places, out, how); });
  return patches;
}

const Area registered("patches", [](py::module_& area) {
  area.def("read", read, "image"_a, "offsets"_a, "frames"_a, "threads"_a);
});

}  // namespace
}  // namespace striate::python
