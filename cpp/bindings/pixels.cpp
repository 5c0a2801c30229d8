#include <algorithm>
#include <array>

#include "convert.hpp"
#include "striate/pixel_features.hpp"

namespace striate::python {
namespace {

using namespace pybind11::literals;

// Owns what the spans of PixelFeatureOptions point to.
struct FeatureRequest {
  std::vector<double> sigmas;
  std::vector<PixelFeature> features;
  Spacing spacing;
  double window;
  bool black_ridges;
  std::vector<double> gammas;

  [[nodiscard]] PixelFeatureOptions options() const {
    return {features, spacing, window, black_ridges, gammas};
  }
};

FeatureRequest make_feature_request(std::vector<double> sigmas, const std::vector<int>& features,
                                    std::array<double, 3> spacing, double window, bool black_ridges,
                                    std::vector<double> gammas) {
  std::vector<PixelFeature> chosen(features.size());
  std::ranges::transform(features, chosen.begin(), [](int n) { return PixelFeature(n); });
  return {std::move(sigmas), std::move(chosen), {spacing[0], spacing[1], spacing[2]}, window,
          black_ridges,      std::move(gammas)};
}

const Area pixels_area("pixels", [](py::module_& area) {
  py::class_<FeatureRequest>(area, "Request")
      .def(py::init(&make_feature_request), "sigmas"_a, "features"_a, "spacing"_a, "window"_a,
           "black_ridges"_a, "gammas"_a);
  area.def(
      "features",
      [](const py::array& planes, const FeatureRequest& request, bool volume, Array<float>& out,
         int threads) {
        const auto images = to_images(planes);
        const auto stack = to_mutable_stack(out);
        released(threads, [&](const Execution& how) {
          (volume ? voxel_features : pixel_features)(images, request.sigmas, stack,
                                                     request.options(), how);
        });
      },
      "planes"_a, "request"_a, "volume"_a, "out"_a.noconvert(), "threads"_a);
  area.def(
      "volume_scratch",
      [](Index depth, Index rows, Index columns, const FeatureRequest& request, int threads) {
        return voxel_features_scratch(depth, {rows, columns}, request.sigmas, request.options(),
                                      {threads});
      },
      "depth"_a, "rows"_a, "columns"_a, "request"_a, "threads"_a);
});

}  // namespace
}  // namespace striate::python
