#include "striate/pixel_features.hpp"

#include <algorithm>
#include <cmath>

#include "filters/jet/stream.hpp"
#include "filters/pixel_features/passes.hpp"
#include "runtime/batch.hpp"
#include "runtime/overlap.hpp"
#include "runtime/require.hpp"

namespace striate {
namespace {

constexpr Index kMostSigmas = 256;

// For each PixelFeature, the member of a recipe that gives its place.
constexpr Index FeatureRecipe::* kPlaceOf[] = {&FeatureRecipe::intensity, &FeatureRecipe::gradient,
                                               &FeatureRecipe::laplacian, &FeatureRecipe::hessian,
                                               &FeatureRecipe::tensor,    &FeatureRecipe::sato,
                                               &FeatureRecipe::frangi};

void require_features(std::span<const double> sigmas, const PixelFeatureOptions& options,
                      int axes) {
  require(!sigmas.empty() && std::ssize(sigmas) <= kMostSigmas, "there are ", sigmas.size(),
          " sigmas; give from 1 to ", kMostSigmas);
  for (const double sigma : sigmas) require_jet(sigma, 2, options.spacing, axes);
  require(!options.features.empty(), "no features are chosen");
  for (const PixelFeature feature : options.features) {
    require(feature <= PixelFeature::frangi, "there is no feature ", static_cast<int>(feature));
    require(std::ranges::count(options.features, feature) == 1, "a feature is chosen twice");
  }
  require_within("window", options.window, 0.1, 10);
  require(options.gammas.empty() || options.gammas.size() == sigmas.size(), "there are ",
          options.gammas.size(), " gammas for ", sigmas.size(), " sigmas");
  for (const double gamma : options.gammas) {
    require(gamma >= 0 && std::isfinite(gamma), "gamma is ", gamma,
            "; it must be finite and at least 0");
  }
}

void require_channels_last(std::span<const Image> planes, Index channels, Stack<float> out) {
  if (planes.empty()) return require_planes(out, 0, out.shape());
  const Shape shape = planes[0].shape;
  for (const Image& plane : planes) {
    require(plane.shape == shape, "one image is ", shape, ", but another is ", plane.shape);
  }
  require_planes(out, std::ssize(planes), {shape.rows, shape.columns * channels});
}

// The recipe for a scale whose channels start at `channel`, but for Frangi's rate.
FeatureRecipe recipe_for(double sigma, Index channel, const Survey& levels,
                         const PixelFeatureOptions& options, int axes) {
  FeatureRecipe recipe{.volume = axes == 3,
                       .level = static_cast<float>(levels.mean),
                       .black_ridges = options.black_ridges};
  for (const PixelFeature& feature : options.features) {
    recipe.*kPlaceOf[static_cast<int>(feature)] = channel;
    channel += feature_channels({&feature, 1}, axes);
  }
  const int order = std::max(jet_order_of(recipe), 0);
  require_derivative_range(levels, options.spacing, axes, order);
  for (int n = 0; n <= order; ++n) {
    recipe.gains[n] = static_cast<float>(levels.scale / std::pow(sigma, n));
  }
  if (recipe.tensor != FeatureRecipe::kUnwanted) {
    require_derivative_range(levels, options.spacing, axes, 1, 2);
    recipe.tensor_gain = static_cast<float>(std::pow(levels.scale / sigma, 2));
  }
  return recipe;
}

void run_pass(const FeatureJob& job, const Execution& execution) {
  (job.recipes[0].volume ? write_volume_features : write_image_features)(job, execution);
}

// Frangi's gamma at each scale, in the units of the terms.
List<double> frangi_gammas(FeatureJob job, const Execution& execution) {
  const Index count = std::ssize(job.sigmas);
  List<double> gammas(count);
  if (!job.options.gammas.empty()) {
    for (Index i = 0; i < count; ++i) {
      const double sigma = job.sigmas[i];
      gammas[i] = job.options.gammas[i] * sigma * sigma * kHeadroom / job.levels.scale;
    }
    return gammas;
  }
  List<FeatureRecipe> recipes;
  for (Index i = 0; i < count; ++i) {
    recipes.push_back({.volume = job.recipes[0].volume, .hessian_norm = i});
  }
  List<std::atomic<float>> squared_norms(count);
  job.recipes = recipes;
  job.channels_per_scale = 1;
  job.maxima = squared_norms.data();
  run_pass(job, execution);
  for (Index i = 0; i < count; ++i) gammas[i] = std::sqrt(double{squared_norms[i].load()}) / 2;
  return gammas;
}

// For one image, or for the slices of one volume.
void write_all_scales(std::span<const Image> planes, const Survey& levels,
                      std::span<const double> sigmas, const PixelFeatureOptions& options, int axes,
                      Stack<float> out, const Execution& execution) {
  const Index channels = feature_channels(options.features, axes);
  List<FeatureRecipe> recipes;
  for (const double sigma : sigmas) {
    recipes.push_back(recipe_for(sigma, std::ssize(recipes) * channels, levels, options, axes));
  }
  const FeatureJob job{planes, levels, sigmas, options, recipes, channels, out};
  if (recipes[0].frangi != FeatureRecipe::kUnwanted) {
    constexpr double kLeastSquare = 1e-37;  // keeps the rate within float32
    const List<double> gammas = frangi_gammas(job, execution);
    for (Index i = 0; i < std::ssize(recipes); ++i) {
      recipes[i].frangi_rate = static_cast<float>(0.5 / (gammas[i] * gammas[i] + kLeastSquare));
    }
  }
  run_pass(job, execution);
}

}  // namespace

void pixel_features(std::span<const Image> images, std::span<const double> sigmas, Stack<float> out,
                    const PixelFeatureOptions& options, const Execution& execution) {
  require_apart(images, out);
  require_features(sigmas, options, 2);
  require_channels_last(images, std::ssize(sigmas) * feature_channels(options.features, 2), out);
  const Index pixels = images.empty() ? 0 : images[0].shape.size();
  for_batch("image", std::ssize(images), pixels, execution, [&](Index i) {
    write_all_scales(images.subspan(i, 1), survey_for_values(images[i], execution), sigmas, options,
                     2, {out[i], 1, 0}, execution);
  });
}

void voxel_features(std::span<const Image> slices, std::span<const double> sigmas, Stack<float> out,
                    const PixelFeatureOptions& options, const Execution& execution) {
  require_apart(slices, out);
  require_features(sigmas, options, 3);
  require_channels_last(slices, std::ssize(sigmas) * feature_channels(options.features, 3), out);
  write_all_scales(slices, survey_volume(slices, execution), sigmas, options, 3, out, execution);
}

Index voxel_features_scratch(Index depth, Shape slice, std::span<const double> sigmas,
                             const PixelFeatureOptions& options, const Execution& execution) {
  require_features(sigmas, options, 3);
  require_depth(depth);
  require_image_shape(slice);
  return volume_features_bytes(depth, slice, sigmas, options, execution);
}

}  // namespace striate
