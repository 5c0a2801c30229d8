#include "filters/jet/tile.hpp"

namespace striate {

JetFilters JetFilters::derivatives(double sigma, Spacing spacing, int order) {
  JetFilters filters;
  filters.across.design(sigma / spacing.x, order, kMaxLanes);
  filters.down.design(sigma / spacing.y, order, 1);
  return filters;
}

JetFilters JetFilters::average(double sigma, Spacing spacing) {
  JetFilters filters;
  filters.across.design_average(sigma / spacing.x, kMaxLanes);
  filters.down.design_average(sigma / spacing.y, 1);
  return filters;
}

JetTile::JetTile(const JetLayer& layer, Region area)
    : layer_(layer),
      left_(area.left - area.left % layer.filters->across.period),
      width_(right(area) - left_),
      stride_(RowFilter::capacity(width_, layer.filters->across) + kMaxLanes),
      ring_rows_(layer.filters->down.length + kJetBlock.rows - 1),
      next_row_(std::max<Index>(layer.filters->down.first(area.top), 0)),
      ring_((layer.order + 1) * std::min(ring_rows_, layer.source.rows()) * stride_),
      window_((layer.order + 1) * ring_rows_),
      weights_((layer.order + 1) * ring_rows_ * kJetBlock.rows),
      spare_(kJetBlock.columns) {}

void JetTile::write(Region block, const OutputRows* terms) {
  if (block.top != top_) move_to(block.top, block.shape.rows);
  const GaussianAxis& down = layer_.filters->down;
  for (int along_x = 0; along_x <= layer_.order; ++along_x) {
    const int order = layer_.order - along_x;
    OutputRows out[kMaxJetOrder + 1];
    for (int along_y = 0; along_y <= order; ++along_y) {
      out[along_y] = terms[jet_index(along_x, along_y)];
    }
    if (down.coarse() || order == 0) {
      mix_down(block, along_x, out);
      continue;
    }
    const Index radius = down.length / 2;
    const ColumnFilters filters{.rows = &window_[along_x * ring_rows_ + down.zeros[order]],
                                .first = block.left - left_,
                                .shape = block.shape,
                                .taps = down.tap(0, radius),
                                .tap_stride = down.length,
                                .radius = radius - down.zeros[order],
                                .order = order,
                                .out = out};
    dispatch<ConvolveKernels>([&](auto kernels) { kernels.filter_columns(filters); });
  }
}

// Brings the rows that the blocks at `top` read into the ring, and lists them in the window.
void JetTile::move_to(Index top, Index rows) {
  const GaussianAxis& down = layer_.filters->down;
  const Index height = layer_.source.rows();
  const Index first = down.first(top);
  if (down.coarse() || top_ < 0) set_weights(top, rows);
  top_ = top;
  window_rows_ = down.first(top + rows - 1) + down.length - first;
  for (; next_row_ < std::min(first + window_rows_, height); ++next_row_) {
    float* out[kMaxJetOrder + 1] = {filtered(next_row_)};
    for (int n = 1; n <= layer_.order; ++n) out[n] = out[0] + n * stride_;
    filter_(layer_.source, next_row_, left_, width_, layer_.filters->across, layer_.order, out);
  }
  for (Index j = 0; j < window_rows_; ++j) {
    const float* row = filtered(mirrored(first + j, height));
    for (int n = 0; n <= layer_.order; ++n) window_[n * ring_rows_ + j] = row + n * stride_;
  }
}

// The rows of a block share one window of source rows, each with its own shift and phase.
void JetTile::set_weights(Index top, Index rows) {
  constexpr Index kRows = kJetBlock.rows;
  const GaussianAxis& down = layer_.filters->down;
  std::fill_n(weights_.data(), (layer_.order + 1) * ring_rows_ * kRows, 0.0F);
  for (Index k = 0; k < rows; ++k) {
    const Index shift = down.first(top + k) - down.first(top);
    const Index phase = (top + k) % down.step;
    for (int n = 0; n <= layer_.order; ++n) {
      float* weights = &weights_[(n * ring_rows_ + shift) * kRows + k];
      for (Index j = 0; j < down.length; ++j) weights[j * kRows] = down.tap(n, j)[phase];
    }
  }
}

void JetTile::mix_down(Region block, int along_x, const OutputRows* out) {
  const Index skipped = layer_.filters->down.zeros[layer_.order - along_x];
  const float* const* window = &window_[along_x * ring_rows_];
  for (int along_y = 0; along_x + along_y <= layer_.order; ++along_y) {
    const OutputRows& to = out[along_y];
    if (to.first == nullptr) continue;
    RowMix mix{.rows = window + skipped,
               .count = window_rows_ - 2 * skipped,
               .reference = window[window_rows_ / 2],
               .weights = &weights_[(along_y * ring_rows_ + skipped) * kJetBlock.rows],
               .keep = along_y == 0 ? 1.0F : 0.0F,
               .gain = to.gain,
               .first = block.left - left_,
               .width = block.shape.columns};
    for (Index k = 0; k < kJetBlock.rows; ++k) {
      mix.out[k] = k < block.shape.rows ? to.first + k * to.stride : spare_.data();
      mix.offsets[k] = to.offset;
    }
    dispatch<ConvolveKernels>([&](auto kernels) { kernels.mix_rows(mix); });
  }
}

OutputRows in_own_units(View<float> plane, const Survey& levels, double sigma, int n) {
  double gain = levels.scale;
  for (int i = 0; i < n; ++i) gain /= sigma;
  return {plane.data, plane.stride, static_cast<float>(gain),
          n == 0 ? static_cast<float>(levels.mean) : 0};
}

void write_layer(const JetLayer& layer, Stretch rows, const OutputRows* terms,
                 const Execution& execution) {
  const Index widest = tile_columns(layer);
  for_tiles(rows, layer.source.columns(), widest, execution, [&](Region area) {
    JetTile tile(layer, area);
    OutputRows out[jet_terms(kMaxJetOrder)];
    for_blocks(area, kJetBlock.columns, [&](Region block) {
      for (int term = 0; term < jet_terms(layer.order); ++term) {
        out[term] = terms[term];
        out[term].first += (block.top - rows.first) * out[term].stride + block.left;
      }
      tile.write(block, out);
    });
  });
}

}  // namespace striate
