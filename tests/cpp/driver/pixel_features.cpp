// Scenarios for pixel features, and for the jets of volumes.
#include "striate/pixel_features.hpp"

#include <cmath>

#include "trial.hpp"

namespace striate::driver {
namespace {

// Sigmas from 1 up suit every such spacing.
Spacing any_spacing(Trial& trial) {
  if (trial.one_in(2)) return {};
  return {trial.real(0.3, 2), trial.real(0.3, 2), trial.real(0.3, 8)};
}

std::vector<double> any_sigmas(Trial& trial) {
  std::vector<double> sigmas(trial.between(1, 3));
  for (double& sigma : sigmas) sigma = std::exp2(trial.real(0, trial.one_in(6) ? 6 : 3));
  return sigmas;
}

std::vector<PixelFeature> any_features(Trial& trial) {
  std::vector<PixelFeature> features;
  for (int number = 0; number <= static_cast<int>(PixelFeature::frangi); ++number) {
    if (trial.one_in(2)) continue;
    features.insert(features.begin() + trial.between(0, std::ssize(features)),
                    static_cast<PixelFeature>(number));
  }
  if (features.empty()) features.push_back(PixelFeature::hessian);
  return features;
}

// The structure tensor squares its input, so the values stay between 0 and 1.
std::vector<Image> any_planes(Trial& trial, Index most, Shape shape) {
  std::vector<Image> planes(trial.between(1, most));
  for (Image& plane : planes) plane = trial.image(shape, true);
  return planes;
}

SCENARIO_OF(pixel_features) {
  const bool volume = trial.one_in(2);
  const Shape shape = trial.shape(1, volume ? 24 : 60);
  const auto planes = any_planes(trial, volume ? 18 : 2, shape);
  const auto sigmas = any_sigmas(trial);
  const auto features = any_features(trial);
  const std::vector<double> gammas(trial.one_in(2) ? sigmas.size() : 0, 0.01);
  const PixelFeatureOptions options{features, any_spacing(trial), trial.real(0.1, 2),
                                    trial.one_in(2), gammas};
  const Index channels = std::ssize(sigmas) * feature_channels(features, volume ? 3 : 2);
  const auto out = trial.outputs<float>(std::ssize(planes), {shape.rows, shape.columns * channels});
  trial.call(Heap::untouched, [&](const Execution& how) {
    volume ? voxel_features(planes, sigmas, out, options, how)
           : pixel_features(planes, sigmas, out, options, how);
  });
  trial.record(voxel_features_scratch(std::ssize(planes), shape, sigmas, options, {1}));
}

SCENARIO_OF(volume_jets) {
  const Shape shape = trial.shape(1, 24);
  const auto slices = any_planes(trial, 20, shape);
  const double sigma = any_sigmas(trial)[0];
  const int order = trial.integer(0, kMaxJetOrder);
  const Spacing spacing = any_spacing(trial);
  const auto out = trial.outputs<float>(std::ssize(slices) * volume_jet_terms(order), shape);
  const auto flat = trial.outputs<float>(jet_terms(order), shape);
  trial.call(Heap::untouched,
             [&](const Execution& how) { volume_jet(slices, sigma, order, spacing, out, how); });
  trial.call(Heap::untouched, [&](const Execution& how) {
    jet(std::span(slices).first(1), sigma, order, spacing, flat, how);
  });
}

}  // namespace
}  // namespace striate::driver
