#include <array>

#include "convert.hpp"
#include "striate/jet.hpp"
#include "striate/structure.hpp"

namespace striate::python {
namespace {

using namespace pybind11::literals;

void define_jets(py::module_& area) {
  area.attr("MAX_ORDER") = kMaxJetOrder;
  area.def(
      "jet",
      [](const py::array& planes, double sigma, int order, std::array<double, 3> spacing,
         bool volume, Array<float>& out, int threads) {
        const auto images = to_images(planes);
        const auto terms = to_mutable_stack(out);
        const Spacing steps{spacing[0], spacing[1], spacing[2]};
        released(threads, [&](const Execution& how) {
          volume ? volume_jet(images, sigma, order, steps, terms, how)
                 : jet(images, sigma, order, steps, terms, how);
        });
      },
      "planes"_a, "sigma"_a, "order"_a, "spacing"_a, "volume"_a, "out"_a.noconvert(), "threads"_a);
  area.def(
      "profile_jets",
      [](const py::array& profiles, double sigma, int order, double spacing, Array<float>& out,
         int threads) {
        const Image rows = to_image(profiles);
        const auto planes = to_mutable_stack(out);
        released(threads, [&](const Execution& how) {
          profile_jets(rows, sigma, order, spacing, planes, how);
        });
      },
      "profiles"_a, "sigma"_a, "order"_a, "spacing"_a, "out"_a.noconvert(), "threads"_a);
}

void define_classes(py::module_& area) {
  area.attr("BIF_COLUMNS") = kBifColumns;
  area.attr("PAPER_TRANSITIONS") =
      py::make_tuple(GttOptions{}.light_transition, GttOptions{}.dark_transition);
  area.def(
      "basic_image_features",
      [](const py::array& images, double sigma, double flatness, bool oriented,
         Array<std::uint8_t>& out, int threads) {
        const auto batch = to_images(images);
        const auto labels = to_mutable_stack(out);
        released(threads, [&](const Execution& how) {
          basic_image_features(batch, sigma, labels, {flatness, oriented}, how);
        });
      },
      "images"_a, "sigma"_a, "flatness"_a, "oriented"_a, "out"_a.noconvert(), "threads"_a);
  area.def(
      "bif_columns",
      [](const py::array& images, double sigma, double flatness, const Marks& mask,
         Array<std::int64_t>& out, int threads) {
        const auto batch = to_images(images);
        const auto counts = to_mutable_view(out);
        const auto counted = to_mask(mask);
        released(threads, [&](const Execution& how) {
          bif_columns(batch, sigma, counts, flatness, counted, how);
        });
      },
      "images"_a, "sigma"_a, "flatness"_a, "mask"_a, "out"_a.noconvert(), "threads"_a);
  area.def(
      "gtt_classes",
      [](const py::array& images, double sigma, double light, double dark, double flatness,
         Array<std::uint8_t>& out, int threads) {
        const auto batch = to_images(images);
        const auto labels = to_mutable_stack(out);
        released(threads, [&](const Execution& how) {
          gtt_classes(batch, sigma, labels, {light, dark, flatness}, how);
        });
      },
      "images"_a, "sigma"_a, "light"_a, "dark"_a, "flatness"_a, "out"_a.noconvert(), "threads"_a);
}

const Area jets_area("jets", [](py::module_& area) {
  define_jets(area);
  define_classes(area);
});

}  // namespace
}  // namespace striate::python
