// Classes of 2-D shapes, applied to every pixel.
#include <algorithm>
#include <cmath>

#include "filters/jet/stream.hpp"
#include "gtt/patches/kernels.hpp"
#include "runtime/batch.hpp"
#include "runtime/overlap.hpp"

namespace striate {
namespace {

class ShapeLabeller final : public JetSink {
 public:
  ShapeLabeller(const ShapeRule& rule, View<std::uint8_t> out) : rule_(rule), out_(out) {}

  void take(const float* const* terms, Index y, Index x, Index count) const override {
    dispatch<PatchKernels>([&](auto k) { k.label(rule_, terms, count, &out_(y, x)); });
  }

 private:
  ShapeRule rule_;
  View<std::uint8_t> out_;
};

float within_float(double value) { return static_cast<float>(std::clamp(value, -1e30, 1e30)); }

}  // namespace

void shape_classes(std::span<const Image> images, double sigma, std::span<const std::uint8_t> table,
                   double flatness, Stack<std::uint8_t> labels, const Execution& execution) {
  require_apart(images, labels);
  require_jet(sigma, 2);
  require(flatness >= 0 && std::isfinite(flatness), "flatness is ", flatness,
          "; it must be finite and at least 0");
  const Index entries = kShapeTable[0] * kShapeTable[1] * kShapeTable[2];
  require(std::ssize(table) == entries, "the table of shapes must have ", entries, " entries");
  require_planes(images, 1, labels.planes, labels.shape());
  for_batch("image", labels.planes, labels.shape().size(), execution, [&](Index i) {
    const Survey levels = robust_survey(images[i], execution);
    const ShapeRule rule{table.data(), within_float(flatness),
                         within_float(flatness * levels.mean / levels.scale)};
    stream_jet({.image = images[i],
                .levels = levels,
                .sigma = sigma,
                .order = 2,
                .rough_level = flatness == 0},
               ShapeLabeller(rule, labels[i]), execution);
  });
}

}  // namespace striate
