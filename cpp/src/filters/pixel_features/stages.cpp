#include "filters/pixel_features/stages.hpp"

namespace striate {
namespace {

// A stage's layers within one tile.
class StageTiles {
 public:
  StageTiles(const FeatureStage& stage, Region area) : stage_(&stage) {
    tiles_.reserve(stage.count);
    for (int i = 0; i < stage.count; ++i) tiles_.emplace_back(stage.layers[i], area);
  }

  // Writes the planes of a block's terms, without the level L unless that is wanted.
  void write(Region block, bool with_level, float* terms) {
    constexpr int kFirstPlanes[] = {jet_plane::kL, jet_plane::kZ, jet_plane::kZZ};
    const float gain = stage_->tensor ? 1 : kHeadroom;  // products have it already
    for (int i = 0; i < stage_->count; ++i) {
      float* const first = terms + (stage_->tensor ? i : kFirstPlanes[i]) * kFeatureStride;
      OutputRows out[jet_terms(2)];
      for (int term = 0; term < jet_terms(stage_->layers[i].order); ++term) {
        out[term] = {first + term * kFeatureStride, block.shape.columns, gain};
      }
      if (i == 0 && !with_level) out[0].first = nullptr;
      tiles_[i].write(block, out);
    }
  }

 private:
  const FeatureStage* stage_;
  List<JetTile> tiles_;
};

// Many stages share the cache, so their tiles are narrower than a lone jet's.
Index shared_tile_columns(std::span<const FeatureStage> stages) {
  Index columns = std::max<Index>(512, tile_columns(stages[0].layers[0]) / std::ssize(stages));
  for (const FeatureStage& stage : stages) {
    const GaussianAxis& across = stage.layers[0].filters->across;
    if (across.coarse()) columns = std::max(columns, least_tile_columns(across));
  }
  return columns;
}

void raise_to_largest(std::atomic<float>& maximum, const float* values, Index count) {
  const float largest =
      dispatch<PixelFeatureKernels>([&](auto kernels) { return kernels.largest(values, count); });
  float seen = maximum.load();
  while (largest > seen && !maximum.compare_exchange_weak(seen, largest)) {
  }
}

// `planes` start with that of the first of `channels`, and their rows are `stride` apart.
void deliver_block(const float* planes, Index stride, Stretch channels, Region block,
                   const FeatureTarget& target) {
  for (Index k = 0; k < block.shape.rows; ++k, planes += stride) {
    if (target.maxima != nullptr) {
      for (Index c = 0; c < channels.size(); ++c) {
        raise_to_largest(target.maxima[channels.first + c], planes + c * kFeatureStride,
                         block.shape.columns);
      }
      continue;
    }
    float* out = &target.pixels(block.top + k, block.left * target.channels + channels.first);
    dispatch<PixelFeatureKernels>([&](auto kernels) {
      kernels.interleave(planes, channels.size(), block.shape.columns, out, target.channels);
    });
  }
}

}  // namespace

int jet_order_of(const FeatureRecipe& recipe) {
  const Index second_order =
      std::max({recipe.laplacian, recipe.hessian, recipe.sato, recipe.frangi, recipe.hessian_norm});
  if (second_order != FeatureRecipe::kUnwanted) return 2;
  if (recipe.gradient != FeatureRecipe::kUnwanted) return 1;
  return recipe.intensity != FeatureRecipe::kUnwanted ? 0 : -1;
}

void write_features(std::span<const FeatureStage> stages, std::span<const Stretch> channels,
                    Stretch rows, const FeatureTarget& target, const Execution& execution) {
  const Index width = stages[0].layers[0].source.columns();
  for_tiles(rows, width, shared_tile_columns(stages), execution, [&](Region area) {
    List<StageTiles> tiles;
    tiles.reserve(stages.size());
    for (const FeatureStage& stage : stages) tiles.emplace_back(stage, area);
    const Buffer<float> terms(jet_plane::kCount * kFeatureStride);
    const Buffer<float> planes(channels.back().last * kFeatureStride);

    for_blocks(area, kFeatureBlock.columns, [&](Region block) {
      if (block.left == area.left) checkpoint(execution);
      const Region padded = in_whole_vectors(block);
      for (Index i = 0; i < std::ssize(stages); ++i) {
        const FeatureRecipe& recipe = *stages[i].recipe;
        const bool tensor = stages[i].tensor;
        tiles[i].write(padded, tensor || recipe.intensity != FeatureRecipe::kUnwanted,
                       terms.data());
        dispatch<PixelFeatureKernels>([&](auto kernels) {
          (tensor ? kernels.from_tensor : kernels.from_jet)(recipe, terms.data(),
                                                            padded.shape.size(), planes.data());
        });
      }
      for (const Stretch run : channels) {
        deliver_block(&planes[run.first * kFeatureStride], padded.shape.columns, run, block,
                      target);
      }
    });
  });
}

GradientProducts::GradientProducts(Shape plane, bool volume, const GaussianAxis& window,
                                   Stretch outputs)
    : plane_(plane), volume_(volume), rows_(window.support(outputs, plane.rows)) {
  rows_ = {rows_.first - rows_.first % kJetBlock.rows,
           std::min(round_up(rows_.last, kJetBlock.rows), plane.rows)};
  stride_ = round_up(rows_.size() * plane.columns, 2 * kMaxLanes) + kMaxLanes;
  memory_.reserve(planes(volume) * stride_);
}

void GradientProducts::compute(const FeatureStage& gradient, const Execution& execution) {
  const Index widest = tile_columns(gradient.layers[0]);
  for_tiles(rows_, plane_.columns, widest, execution, [&](Region area) {
    StageTiles tiles(gradient, area);
    const Buffer<float> terms(jet_plane::kCount * kFeatureStride);
    for_blocks(area, kFeatureBlock.columns, [&](Region block) {
      const Region padded = in_whole_vectors(block);
      tiles.write(padded, false, terms.data());
      for (Index k = 0; k < block.shape.rows; ++k) {
        float* out = &memory_[(block.top + k - rows_.first) * plane_.columns + block.left];
        dispatch<PixelFeatureKernels>([&](auto kernels) {
          kernels.products(volume_, &terms[k * padded.shape.columns], block.shape.columns, out,
                           stride_);
        });
      }
    });
  });
}

}  // namespace striate
