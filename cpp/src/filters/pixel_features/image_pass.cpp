#include <optional>

#include "filters/pixel_features/passes.hpp"

namespace striate {
namespace {

// One scale's filters, and the rows that it holds for the present band.
struct ImageScale {
  JetFilters derivatives;
  JetFilters window;
  Buffer<float> coarse;
  std::optional<GradientProducts> products;
  Buffer<float> coarse_products[3];
};

// As tall as the last-level cache allows, but not so low that the rows around it cost the most.
Index band_rows(std::span<const ImageScale> scales, bool tensor, Shape image, int workers) {
  constexpr Index kBudget = Index{6} << 20;  // bytes for each thread
  constexpr Index kRowBytes = sizeof(float);
  Index bytes = 1;
  Index reach = 0;
  for (const ImageScale& scale : scales) {
    const GaussianAxis& down = scale.derivatives.down;
    if (down.coarse()) bytes += kRowBytes * image.columns / down.step;
    if (tensor) bytes += 3 * kRowBytes * image.columns / scale.window.down.step;
    reach = std::max(reach, down.reach());
    if (tensor) reach = std::max(reach, 2 * scale.window.down.reach());
  }
  const Index rows = workers * std::max(kBudget / bytes, 3 * reach);
  return round_up(ceil_div(image.rows, ceil_div(image.rows, rows)), kJetBlock.rows);
}

// Adds the scale's stages for a band. Its jet and its tensor share the thinned image.
void prepare_band(const FeatureJob& job, const FeatureRecipe& recipe, Stretch band,
                  ImageScale& scale, List<FeatureStage>& stages, const Execution& execution) {
  const Image& image = job.planes[0];
  if (job.wants_tensor()) scale.products.emplace(image.shape, false, scale.window.down, band);
  const RowSource source =
      thinned({image, job.levels}, scale.derivatives.down,
              scale.products ? scale.products->rows() : band, scale.coarse, execution);
  if (const int order = jet_order_of(recipe); order >= 0) {
    stages.push_back({&recipe});
    stages.back().add({source, &scale.derivatives, order});
  }
  if (!scale.products) return;

  FeatureStage gradient;
  gradient.add({source, &scale.derivatives, 1});
  scale.products->compute(gradient, execution);
  stages.push_back({&recipe, true});
  for (int plane = 0; plane < GradientProducts::planes(false); ++plane) {
    stages.back().add({thinned(scale.products->source(plane), scale.window.down, band,
                               scale.coarse_products[plane], execution),
                       &scale.window, 0});
  }
  if (scale.window.down.coarse()) scale.products.reset();  // its thinned rows stand for it
}

}  // namespace

void write_image_features(const FeatureJob& job, const Execution& execution) {
  const Shape shape = job.planes[0].shape;
  const Spacing spacing = job.options.spacing;
  const int order = std::max(jet_order_of(job.recipes[0]), job.wants_tensor() ? 1 : 0);
  List<ImageScale> scales(job.sigmas.size());
  for (Index i = 0; i < std::ssize(scales); ++i) {
    scales[i].derivatives = JetFilters::derivatives(job.sigmas[i], spacing, order);
    if (job.wants_tensor()) {
      scales[i].window = JetFilters::average(job.options.window * job.sigmas[i], spacing);
    }
  }

  const FeatureTarget target = job.target(0);
  const Stretch channels{0, target.channels};
  const Index rows = band_rows(scales, job.wants_tensor(), shape, worker_count(execution));
  for (Index top = 0; top < shape.rows; top += rows) {
    const Stretch band{top, std::min(top + rows, shape.rows)};
    List<FeatureStage> stages;
    stages.reserve(2 * scales.size());
    for (Index i = 0; i < std::ssize(scales); ++i) {
      prepare_band(job, job.recipes[i], band, scales[i], stages, execution);
    }
    write_features(stages, {&channels, 1}, band, target, execution);
  }
}

}  // namespace striate
