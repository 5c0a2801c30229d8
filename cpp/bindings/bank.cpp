#include <pybind11/complex.h>

#include <algorithm>

#include "convert.hpp"
#include "striate/pooling.hpp"
#include "striate/spectrum.hpp"

namespace striate::python {
namespace {

using namespace py::literals;
using Response = std::complex<float>;

LogGaborBank make_bank(std::vector<double> wavelengths, int orientations, double octaves,
                       double degrees, bool periodic) {
  LogGaborBank bank{std::move(wavelengths), orientations, octaves, degrees,
                    periodic ? Boundary::periodic : Boundary::reflect};
  validate(bank);
  return bank;
}

template <class T,
          void (*fill)(const BankPlan&, std::span<const Image>, Stack<T>, const Execution&)>
void fill_maps(const BankPlan& plan, const py::array& batch, Array<T> out, int threads) {
  const std::vector<Image> images = to_images(batch);
  const Stack<T> planes = to_mutable_stack(out);
  released(threads, [&](const Execution& execution) { fill(plan, images, planes, execution); });
}

void pool(const BankPlan& plan, const py::array& batch, std::pair<Index, Index> cell,
          const std::optional<Array<std::uint8_t>>& mask, const std::vector<int>& codes,
          Array<float> out, int threads) {
  const std::vector<Image> images = to_images(batch);
  std::vector<Statistic> statistics(codes.size());
  std::ranges::transform(codes, statistics.begin(), [](int code) { return Statistic(code); });
  const Pooling pooling{
      {cell.first, cell.second}, mask ? to_view(*mask) : View<const std::uint8_t>(), statistics};
  const Stack<float> planes = to_mutable_stack(out);
  released(threads, [&](const Execution& execution) {
    pooled_energy(plan, images, pooling, planes, execution);
  });
}

const Area bank_area("bank", [](py::module_& module) {
  py::class_<LogGaborBank>(module, "Bank")
      .def(py::init(&make_bank))
      .def(
          "transfer",
          [](const LogGaborBank& bank, Array<float> out, int threads) {
            const Stack<float> planes = to_mutable_stack(out);
            released(threads,
                     [&](const Execution& execution) { transfer(bank, planes, execution); });
          },
          "out"_a.noconvert(), "threads"_a);

  py::class_<BankPlan>(module, "Plan")
      .def(py::init(
               [](const LogGaborBank& bank, Index rows, Index columns, int threads, bool sampled) {
                 return released(threads, [&](const Execution& execution) {
                   return sampled ? BankPlan::sampled(bank, {rows, columns}, execution)
                                  : BankPlan(bank, {rows, columns}, execution);
                 });
               }),
           "bank"_a, "rows"_a, "columns"_a, "threads"_a, "sampled"_a = false)
      .def_property_readonly("bytes", &BankPlan::bytes)
      .def("pooled_energy", pool, "images"_a, "cell"_a, "mask"_a, "statistics"_a,
           "out"_a.noconvert(), "threads"_a)
      .def("energy", fill_maps<float, energy>, "images"_a, "out"_a.noconvert(), "threads"_a)
      .def("responses", fill_maps<Response, responses>, "images"_a, "out"_a.noconvert(),
           "threads"_a);

  module.def("pooled_shape", [](Index rows, Index columns, Index height, Index width) {
    const Shape cells = pooled_shape({rows, columns}, {height, width});
    return std::pair(cells.rows, cells.columns);
  });

  py::class_<Spectrum>(module, "Spectrum")
      .def(py::init([](const BankPlan& plan, const py::array& pixels, int threads) {
        const Image image = to_image(pixels);
        return released(
            threads, [&](const Execution& execution) { return Spectrum(plan, image, execution); });
      }))
      .def(
          "response",
          [](const Spectrum& spectrum, int filter, Array<Response> out, int threads) {
            const View<Response> plane = to_mutable_view(out);
            released(threads, [&](const Execution& execution) {
              spectrum.response(filter, plane, execution);
            });
          },
          "filter"_a, "out"_a.noconvert(), "threads"_a);
});

}  // namespace
}  // namespace striate::python
