#include "filters/jet/stream.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "filters/jet/tile.hpp"
#include "image/plane.hpp"
#include "runtime/batch.hpp"
#include "runtime/require.hpp"

namespace striate {
namespace {

// Calls use(filters). Designing them takes as long as a small image's whole jet, so the thread
// keeps its last design. That is taken out meanwhile, since a callback may nest a call.
template <class Use>
void with_filters(const JetTask& task, const Use& use) {
  struct Design {
    std::tuple<double, double, int> settings;
    JetFilters filters;
  };
  thread_local Design kept;
  Design design = std::exchange(kept, {});
  const std::tuple settings(task.sigma / task.spacing.x, task.sigma / task.spacing.y, task.order);
  if (settings != design.settings) {
    design = {settings, JetFilters::derivatives(task.sigma, task.spacing, task.order)};
  }
  use(design.filters);
  kept = std::move(design);
}

// Calls use(layer) with the whole image as the layer's source.
template <class Use>
void with_layer(const JetTask& task, const Execution& execution, const Use& use) {
  with_filters(task, [&](const JetFilters& filters) {
    Buffer<float> memory;
    const Stretch rows{0, task.image.shape.rows};
    use(JetLayer{thinned({task.image, task.levels}, filters.down, rows, memory, execution),
                 &filters, task.order});
  });
}

void write_profile(const JetTask& task, const JetFilters& filters, const OutputRows* terms,
                   const Execution& execution) {
  const GaussianAxis& axis = filters.across;
  for_tiles(
      {0, 1}, task.image.shape.columns, least_tile_columns(axis), execution, [&](Region tile) {
        const Index width = tile.shape.columns;
        const Index left = tile.left / axis.period * axis.period;
        const Index stride = RowFilter::capacity(right(tile) - left, axis);
        const Buffer<float> memory((task.order + 1) * stride);
        float* rows[kMaxJetOrder + 1];
        for (int n = 0; n <= task.order; ++n) rows[n] = &memory[n * stride];
        RowFilter()({task.image, task.levels}, 0, left, right(tile) - left, axis, task.order, rows);
        for (int n = 0; n <= task.order; ++n) {
          const float* values = rows[n] + (tile.left - left);
          std::transform(values, values + width, terms[n].first + tile.left,
                         [to = terms[n]](float value) { return value * to.gain + to.offset; });
        }
      });
}

void stream_tile(const JetLayer& layer, Region area, bool rough_level, const JetSink& sink) {
  const int count = jet_terms(layer.order);
  const Buffer<float> memory(count * kJetBlock.size());
  OutputRows terms[jet_terms(kMaxJetOrder)];
  for (int term = rough_level ? 1 : 0; term < count; ++term) {
    terms[term] = {&memory[term * kJetBlock.size()], kJetBlock.columns};
  }
  JetTile tile(layer, area);
  for_blocks(area, kJetBlock.columns, [&](Region block) {
    tile.write(in_whole_vectors(block), terms);
    const float* row[jet_terms(kMaxJetOrder)];
    for (Index k = 0; k < block.shape.rows; ++k) {
      for (int term = 0; term < count; ++term) {
        row[term] = &memory[term * kJetBlock.size() + k * kJetBlock.columns];
      }
      if (rough_level) row[0] = tile.nearby_row(block.left);
      sink.take(row, block.top + k, block.left, block.shape.columns);
    }
  });
}

// Any typical value serves a jet as the mean, and float32 pixels are read sooner if it is a float.
Survey survey_in_own_type(const Image& image, const Execution& execution) {
  Survey levels = robust_survey(image, execution);
  if (image.sample == Sample::float32 && !image.colour)
    levels.mean = static_cast<float>(levels.mean);
  return levels;
}

Survey within_float_range(const Survey& levels) {
  require_float_range(levels);
  require(std::abs(levels.mean) < 1e38, "the image's values are about ", levels.mean,
          ", too large for float32 results, so rescale the image");
  return levels;
}

double finest(Spacing spacing, int axes) {
  return std::min({spacing.x, spacing.y, axes == 3 ? spacing.z : spacing.y});
}

}  // namespace

Survey survey_for_values(const Image& image, const Execution& execution) {
  return within_float_range(survey_in_own_type(image, execution));
}

Survey survey_volume(std::span<const Image> slices, const Execution& execution) {
  const Index depth = std::ssize(slices);
  require_depth(depth);
  // The slices' lows, highs and typical values make a small image with the volume's range.
  Plane<double> summary({3, depth});
  for_batch("slice", depth, slices[0].shape.size(), execution, [&](Index z) {
    const Survey slice = survey_in_own_type(slices[z], execution);
    summary(0, z) = slice.low;
    summary(1, z) = slice.high;
    summary(2, z) = slice.mean;
  });
  Survey levels = survey(summary.view(), execution);
  double* const means = &summary(2, 0);
  std::nth_element(means, means + depth / 2, means + depth);
  levels.mean = means[depth / 2];
  return within_float_range(levels);
}

void require_depth(Index slices) {
  require(slices > 0 && slices <= kMaxSide, "the volume has ", slices,
          " slices; it needs from 1 to ", kMaxSide);
}

void require_jet(double sigma, int order) {
  require_within("sigma", sigma, kMinSigma, kMaxSigma);
  require_within("order", order, 0, kMaxJetOrder);
}

void require_jet(double sigma, int order, Spacing spacing, int axes) {
  constexpr double kMostAnisotropy = 1000;
  const double steps[] = {spacing.x, spacing.y, axes == 3 ? spacing.z : spacing.y};
  for (const double step : steps) {
    require(step > 0 && std::isfinite(step), "a spacing is ", step,
            "; it must be finite and above 0");
  }
  const double unit = finest(spacing, axes);
  const double coarsest = std::ranges::max(steps);
  require(coarsest <= kMostAnisotropy * unit, "the spacings are from ", unit, " to ", coarsest,
          "; they may differ by a factor of ", kMostAnisotropy, " at most");
  require_within(unit == 1 ? "sigma" : "sigma, which has the units of the spacing,", sigma,
                 kMinSigma * unit, kMaxSigma * unit);
  require_within("order", order, 0, kMaxJetOrder);
}

void require_derivative_range(const Survey& levels, Spacing spacing, int axes, int order,
                              int power) {
  double size = 1;
  for (int i = 0; i < power; ++i) {
    size *= levels.scale;
    for (int n = 0; n < order; ++n) size /= finest(spacing, axes);
  }
  require(size > 1e-33 && size < 1e37, "results would be about ", size,
          ", but float32 needs 1e-33 to 1e37, so rescale the image or the spacing");
}

void require_finite_jets(View<const float> jets) {
  const auto finite = [](float term) { return std::isfinite(term); };
  for (Index i = 0; i < jets.rows; ++i) {
    require(std::all_of(jets.row(i), jets.row(i) + jets.columns, finite), "jet ", i,
            " has non-finite values");
  }
}

void require_planes(std::span<const Image> images, Index each, Index planes, Shape shape) {
  require(planes == each * std::ssize(images), "the output has ", planes, " planes, but needs ",
          each * std::ssize(images));
  for (const Image& image : images) {
    require(image.shape == shape, "the output is ", shape, ", but the image is ", image.shape);
  }
}

void write_jet(const JetTask& task, Stack<float> out, const Execution& execution) {
  OutputRows terms[jet_terms(kMaxJetOrder)];
  if (task.along_rows_only) {
    for (int n = 0; n <= task.order; ++n) {
      terms[n] = in_own_units(out[n], task.levels, task.sigma, n);
    }
    with_filters(
        task, [&](const JetFilters& filters) { write_profile(task, filters, terms, execution); });
    return;
  }
  for (int n = 0; n <= task.order; ++n) {
    for (int term = jet_terms(n - 1); term < jet_terms(n); ++term) {
      terms[term] = in_own_units(out[term], task.levels, task.sigma, n);
    }
  }
  with_layer(task, execution, [&](const JetLayer& layer) {
    write_layer(layer, {0, task.image.shape.rows}, terms, execution);
  });
}

void stream_jet(const JetTask& task, const JetSink& sink, const Execution& execution) {
  const Shape shape = task.image.shape;
  with_layer(task, execution, [&](const JetLayer& layer) {
    for_tiles({0, shape.rows}, shape.columns, tile_columns(layer), execution,
              [&](Region area) { stream_tile(layer, area, task.rough_level, sink); });
  });
}

}  // namespace striate
