// The passes over a whole image, or a whole volume.
#pragma once

#include <atomic>

#include "filters/pixel_features/stages.hpp"
#include "striate/pixel_features.hpp"

namespace striate {

struct FeatureJob {
  std::span<const Image> planes;  // the image, or the volume's slices
  const Survey& levels;
  std::span<const double> sigmas;
  const PixelFeatureOptions& options;
  std::span<const FeatureRecipe> recipes;  // one for each sigma
  Index channels_per_scale;
  Stack<float> out;
  std::atomic<float>* maxima = nullptr;  // in place of `out`

  [[nodiscard]] bool wants_tensor() const { return recipes[0].tensor != FeatureRecipe::kUnwanted; }
  [[nodiscard]] FeatureTarget target(Index plane) const {
    return {maxima ? View<float>{} : out[plane], std::ssize(sigmas) * channels_per_scale, maxima};
  }
};

// All scales go down the image together, in bands of rows.
void write_image_features(const FeatureJob& job, const Execution& execution);

// The scales take turns, since each keeps a ring of slices.
void write_volume_features(const FeatureJob& job, const Execution& execution);

// The most that any scale of write_volume_features takes.
Index volume_features_bytes(Index depth, Shape slice, std::span<const double> sigmas,
                            const PixelFeatureOptions& options, const Execution& execution);

}  // namespace striate
