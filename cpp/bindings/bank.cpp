#include <pybind11/complex.h>

#include <algorithm>

#include "convert.hpp"
#include "striate/gabor.hpp"
#include "striate/pooling.hpp"
#include "striate/spectrum.hpp"

namespace striate::python {
namespace {

using namespace py::literals;
using Response = std::complex<float>;

using Numbers = std::vector<double>;

// What ends every bank's arguments: the boundary's place in its enumeration, tolerance and stride.
using BankSettings = std::tuple<int, double, int>;

template <class Bank>
Bank settled(Bank bank, const BankSettings& settings) {
  bank.boundary = static_cast<Boundary>(std::get<0>(settings));
  bank.sampling = {std::get<1>(settings), std::get<2>(settings)};
  validate(bank);
  return bank;
}

// A bandwidth comes as a list: of one for all scales, or of one for each.
void set_bandwidth(Numbers given, double& common, Numbers& by_scale) {
  common = given.at(0);
  if (given.size() > 1) by_scale = std::move(given);
}

LogGaborBank make_log_gabor(Numbers wavelengths, int orientations, Numbers angles, Numbers octaves,
                            Numbers degrees, const BankSettings& settings) {
  LogGaborBank bank{.wavelengths = std::move(wavelengths),
                    .orientations = orientations,
                    .angles = std::move(angles)};
  set_bandwidth(std::move(octaves), bank.bandwidth_octaves, bank.octaves_by_scale);
  set_bandwidth(std::move(degrees), bank.bandwidth_degrees.emplace(), bank.degrees_by_scale);
  return settled(std::move(bank), settings);
}

GaborBank make_gabor(Numbers wavelengths, int orientations, Numbers angles, Numbers octaves,
                     double aspect, const BankSettings& settings) {
  GaborBank bank{.wavelengths = std::move(wavelengths),
                 .orientations = orientations,
                 .aspect = aspect,
                 .angles = std::move(angles)};
  set_bandwidth(std::move(octaves), bank.bandwidth_octaves, bank.octaves_by_scale);
  return settled(std::move(bank), settings);
}

KernelBank make_kernels(const std::vector<Array<std::complex<double>>>& kernels,
                        const BankSettings& settings) {
  KernelBank bank;
  for (const Kernel kernel : to_views(kernels)) bank.add(kernel);
  return settled(std::move(bank), settings);
}

template <class Bank>
BankPlan make_plan(const Bank& bank, Index rows, Index columns, int threads, bool sampled) {
  return released(threads, [&](const Execution& execution) {
    if constexpr (std::is_same_v<Bank, LogGaborBank>) {
      return BankPlan(filter_set(bank, {rows, columns}, execution), sampled, execution);
    } else {
      return BankPlan(filter_set(bank, {rows, columns}), sampled, execution);
    }
  });
}

template <class Bank>
void write_transfer(Bank bank, Array<float> out, int threads) {
  const Stack<float> planes = to_mutable_stack(out);
  bank.boundary = Boundary::periodic;
  released(threads, [&](const Execution& execution) {
    transfer(*filter_set(bank, planes.shape()), planes, execution);
  });
}

template <class T>
void write_maps(const BankPlan& plan, const py::array& batch, bool magnitudes, Array<T> out,
                int threads) {
  const std::vector<Image> images = to_images(batch);
  const Stack<T> planes = to_mutable_stack(out);
  released(threads, [&](const Execution& execution) {
    if constexpr (std::is_same_v<T, Response>) {
      responses(plan, images, planes, execution);
    } else {
      magnitudes ? energy(plan, images, planes, execution)
                 : even_responses(plan, images, planes, execution);
    }
  });
}

template <class T, void (*write)(const BankPlan&, const Image&, Stack<T>, const Execution&)>
void write_profiles(const BankPlan& plan, const py::array& profiles, Array<T> out, int threads) {
  const Image rows = to_image(profiles);
  const Stack<T> planes = to_mutable_stack(out);
  released(threads, [&](const Execution& execution) { write(plan, rows, planes, execution); });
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
      .def(py::init(&make_log_gabor))
      .def("transfer", write_transfer<LogGaborBank>, "out"_a.noconvert(), "threads"_a);
  py::class_<GaborBank>(module, "Gabors")
      .def(py::init(&make_gabor))
      .def("transfer", write_transfer<GaborBank>, "out"_a.noconvert(), "threads"_a);
  py::class_<KernelBank>(module, "Kernels").def(py::init(&make_kernels));

  py::class_<BankPlan>(module, "Plan")
      .def(py::init(&make_plan<LogGaborBank>), "bank"_a, "rows"_a, "columns"_a, "threads"_a,
           "sampled"_a = false)
      .def(py::init(&make_plan<GaborBank>), "bank"_a, "rows"_a, "columns"_a, "threads"_a,
           "sampled"_a = false)
      .def(py::init(&make_plan<KernelBank>), "bank"_a, "rows"_a, "columns"_a, "threads"_a,
           "sampled"_a = false)
      .def_property_readonly("bytes", &BankPlan::bytes)
      .def("pooled_energy", pool, "images"_a, "cell"_a, "mask"_a, "statistics"_a,
           "out"_a.noconvert(), "threads"_a)
      .def("maps", write_maps<float>, "images"_a, "energy"_a, "out"_a.noconvert(), "threads"_a)
      .def("maps", write_maps<Response>, "images"_a, "energy"_a, "out"_a.noconvert(), "threads"_a)
      .def("signals", write_profiles<float, profile_energy>, "rows"_a, "out"_a.noconvert(),
           "threads"_a)
      .def("signals", write_profiles<Response, profile_responses>, "rows"_a, "out"_a.noconvert(),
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
