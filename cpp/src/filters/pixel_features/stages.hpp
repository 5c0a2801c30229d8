// What images and volumes share: the way from layers to features, one block at a time.
#pragma once

#include <array>
#include <atomic>

#include "filters/jet/tile.hpp"
#include "filters/pixel_features/kernels.hpp"

namespace striate {

// One scale's layers, and what to make of them. They are either a jet (L, and in a volume its
// derivatives in z) or the planes of a structure tensor.
struct FeatureStage {
  const FeatureRecipe* recipe = nullptr;
  bool tensor = false;
  std::array<JetLayer, tensor_plane::kCount> layers = {};
  int count = 0;

  void add(const JetLayer& layer) { layers[count++] = layer; }
};

// The highest derivative that a recipe needs apart from its tensor, or -1 if it needs no jet.
int jet_order_of(const FeatureRecipe& recipe);

// Where features go: to an image or a slice with its channels last, or else into running maxima.
struct FeatureTarget {
  View<float> pixels;
  Index channels = 0;                    // of each pixel
  std::atomic<float>* maxima = nullptr;  // one for each channel
};

// Works out `rows` of all stages together, so that each pixel's channels are written at once. The
// stages fill the stretches of `channels`, which are in order; the others are left alone.
void write_features(std::span<const FeatureStage> stages, std::span<const Stretch> channels,
                    Stretch rows, const FeatureTarget& target, const Execution& execution);

// The planes of a structure tensor before it is averaged, for those rows that the average needs.
class GradientProducts {
 public:
  // For the `outputs` of an average whose filter down the columns is `window`.
  GradientProducts(Shape plane, bool volume, const GaussianAxis& window, Stretch outputs);

  [[nodiscard]] static int planes(bool volume) { return volume ? tensor_plane::kCount : 3; }
  [[nodiscard]] Stretch rows() const { return rows_; }

  // `gradient` has the layers of a first-order jet, for rows().
  void compute(const FeatureStage& gradient, const Execution& execution);

  [[nodiscard]] RowSource source(int plane) const {
    return {{&memory_[plane * stride_], {rows_.size(), plane_.columns}}, rows_.first, plane_.rows};
  }

 private:
  Shape plane_;
  bool volume_;
  Stretch rows_;
  Index stride_;
  Buffer<float> memory_;
};

}  // namespace striate
