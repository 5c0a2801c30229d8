#include "striate/leaves.hpp"

#include "convert.hpp"

namespace striate::python {
namespace {

using namespace pybind11::literals;

void paint(const Array<double>& table, double point_spread, double noise, std::uint64_t seed,
           Array<float> out, int threads) {
  const View<const double> rows = to_view(table);
  static_assert(sizeof(Leaf) == 4 * sizeof(double));
  if (rows.columns != 4) throw py::value_error("expected x, y, radius and grey");
  const std::span leaves(reinterpret_cast<const Leaf*>(rows.data), rows.rows);
  const auto view = to_mutable_view(out);
  released(threads, [&](const Execution& how) {
    paint_leaves(leaves, {point_spread, noise, seed}, view, how);
  });
}

const Area leaves_area("leaves", [](py::module_& area) {
  area.def("paint", paint, "leaves"_a, "point_spread"_a, "noise"_a, "seed"_a, "out"_a.noconvert(),
           "threads"_a);
});

}  // namespace
}  // namespace striate::python
