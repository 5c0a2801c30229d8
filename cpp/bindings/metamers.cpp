#include "striate/metamers.hpp"

#include "convert.hpp"

namespace striate::python {
namespace {

using namespace pybind11::literals;

template <auto minimise>
void in_place(const Array<double>& filters, Array<float>& patches, int threads) {
  const auto rows = to_view(filters);
  const auto planes = to_mutable_stack(patches);
  released(threads, [&](const Execution& how) { minimise(rows, planes, how); });
}

const Area registered("metamers", [](py::module_& area) {
  area.def("minimise_range", in_place<minimise_range>, "filters"_a, "patches"_a.noconvert(),
           "threads"_a);
  area.def("minimise_total_variation", in_place<minimise_total_variation>, "filters"_a,
           "patches"_a.noconvert(), "threads"_a);
});

}  // namespace
}  // namespace striate::python
