#include "filters/jet/slices.hpp"
#include "filters/pixel_features/passes.hpp"

namespace striate {
namespace {

FeatureStage jet_stage(const SliceFilter& filter, Index z, int order, const FeatureRecipe* recipe) {
  FeatureStage stage{recipe};
  for (int along_z = 0; along_z <= order; ++along_z) stage.add(filter.layer(z, along_z));
  return stage;
}

// The two filters of a structure tensor.
struct TensorFilters {
  VolumeFilters gradient;
  VolumeFilters window;

  TensorFilters(double sigma, const PixelFeatureOptions& options)
      : gradient(VolumeFilters::derivatives(sigma, options.spacing, 1)),
        window(VolumeFilters::average(options.window * sigma, options.spacing)) {}

  // The window's ring is by far the larger, so bands may be narrower than the gradient would like.
  [[nodiscard]] PartNeeds needs(VolumeShape shape) const {
    const PartNeeds first = gradient.needs(shape, 1);
    const PartNeeds second = window.needs(shape, tensor_plane::kCount);
    const Index products = tensor_plane::kCount * shape.slice.columns * Index{sizeof(float)};
    return {first.bytes_per_row + products + second.bytes_per_row,
            std::max(first.extra_rows / 2, second.extra_rows),
            first.extra_slices + second.extra_slices};
  }
};

// Every feature of one scale but the structure tensor's.
void write_jet_channels(const FeatureJob& job, VolumeShape shape, Index scale,
                        const Execution& execution) {
  const FeatureRecipe& recipe = job.recipes[scale];
  const int order = jet_order_of(recipe);
  if (order < 0) return;
  const Stretch all{scale * job.channels_per_scale, (scale + 1) * job.channels_per_scale};
  List<Stretch> channels{all};
  if (job.wants_tensor()) channels = {{all.first, recipe.tensor}, {recipe.tensor + 3, all.last}};

  const auto filters = VolumeFilters::derivatives(job.sigmas[scale], job.options.spacing, order);
  for_volume_parts(shape, filters.needs(shape, 1), execution, [&](Stretch run, Stretch rows) {
    SliceFilter filter(filters, shape, rows, 1);
    for (Index z = run.first; z < run.last; ++z) {
      filter.move_to(z, job.planes, job.levels, execution);
      const FeatureStage stage = jet_stage(filter, z, order, &recipe);
      write_features({&stage, 1}, channels, rows, job.target(z), execution);
    }
  });
}

// The window's filter draws slices of products from the gradient's, which runs ahead of it.
void write_tensor_channels(const FeatureJob& job, VolumeShape shape, Index scale,
                           const Execution& execution) {
  const FeatureRecipe& recipe = job.recipes[scale];
  const Stretch channels{recipe.tensor, recipe.tensor + 3};
  const TensorFilters filters(job.sigmas[scale], job.options);
  for_volume_parts(shape, filters.needs(shape), execution, [&](Stretch run, Stretch rows) {
    GradientProducts products(shape.slice, true, filters.window.within_slice.down, rows);
    SliceFilter gradient(filters.gradient, shape, products.rows(), 1);
    SliceFilter window(filters.window, shape, rows, tensor_plane::kCount);
    const auto supply = [&](Index z) {
      gradient.move_to(z, job.planes, job.levels, execution);
      products.compute(jet_stage(gradient, z, 1, nullptr), execution);
      for (int plane = 0; plane < tensor_plane::kCount; ++plane) {
        window.store(z, plane, products.source(plane), execution);
      }
    };
    for (Index z = run.first; z < run.last; ++z) {
      window.move_to(z, supply);
      FeatureStage stage{&recipe, true};
      for (int plane = 0; plane < tensor_plane::kCount; ++plane) {
        stage.add(window.layer(z, 0, plane));
      }
      write_features({&stage, 1}, {&channels, 1}, rows, job.target(z), execution);
    }
  });
}

}  // namespace

void write_volume_features(const FeatureJob& job, const Execution& execution) {
  const VolumeShape shape{std::ssize(job.planes), job.planes[0].shape};
  for (Index scale = 0; scale < std::ssize(job.sigmas); ++scale) {
    write_jet_channels(job, shape, scale, execution);
    if (job.wants_tensor()) write_tensor_channels(job, shape, scale, execution);
  }
}

Index volume_features_bytes(Index depth, Shape slice, std::span<const double> sigmas,
                            const PixelFeatureOptions& options, const Execution& execution) {
  const VolumeShape shape{depth, slice};
  const bool tensor = std::ranges::count(options.features, PixelFeature::structure_tensor) > 0;
  Index most = 0;
  for (const double sigma : sigmas) {
    const PartNeeds needs =
        tensor ? TensorFilters(sigma, options).needs(shape)
               : VolumeFilters::derivatives(sigma, options.spacing, 2).needs(shape, 1);
    most = std::max(most, volume_scratch_bytes(shape, needs, execution));
  }
  return most;
}

}  // namespace striate
