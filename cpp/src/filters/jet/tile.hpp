// The one jet engine, for a rectangle of one plane.
//
//   source rows --filter along x--> ring of recent rows --filter down y--> blocks of the terms
//
// A tile is a rectangle that one thread works through from top to bottom. A block is four of its
// rows by as many columns as stay in the first-level cache. Blocks start at rows that are multiples
// of four, and a value depends on nothing but its block, so the tiling never changes a result.
#pragma once

#include <algorithm>

#include "filters/jet/rows.hpp"
#include "image/convolve.hpp"
#include "image/rectangles.hpp"
#include "runtime/parallel.hpp"
#include "striate/jet.hpp"

namespace striate {

inline constexpr Shape kJetBlock{RowMix::kOutputs, 256};

// The filters for both axes of a plane.
struct JetFilters {
  GaussianAxis across;
  GaussianAxis down;

  static JetFilters derivatives(double sigma, Spacing spacing, int order);
  static JetFilters average(double sigma, Spacing spacing);
};

// A plane whose jet is wanted. Its source is thinned if the filters down the columns are coarse.
struct JetLayer {
  RowSource source;
  const JetFilters* filters = nullptr;
  int order = 0;  // that of the filters, or less
};

class JetTile {
 public:
  JetTile(const JetLayer& layer, Region area);

  // Writes a block of each term, times sigma^n, in the order of jet_index. Blocks come in reading
  // order, start at multiples of kMaxLanes, and may run past the tile to the end of a vector.
  void write(Region block, const OutputRows* terms);

  // A row near the last block, blurred along x only, from column x on.
  [[nodiscard]] const float* nearby_row(Index x) const {
    return window_[window_rows_ / 2] + (x - left_);
  }

 private:
  [[nodiscard]] float* filtered(Index row) const {
    return &ring_[row % ring_rows_ * (layer_.order + 1) * stride_];
  }
  void move_to(Index top, Index rows);
  void set_weights(Index top, Index rows);
  void mix_down(Region block, int along_x, const OutputRows* out);

  JetLayer layer_;
  Index left_;  // where a period of the filters along x starts
  Index width_;
  Index stride_;
  Index ring_rows_;
  Index next_row_;  // the first that is not yet in the ring
  Index top_ = -1;
  Index window_rows_ = 0;
  RowFilter filter_;
  Buffer<float> ring_;
  Buffer<const float*> window_;  // the ring's rows that a block needs, for each derivative in x
  Buffer<float> weights_;        // of the window's rows, for each derivative in y
  Buffer<float> spare_;          // takes the rows of a last block that lie below the plane
};

// A narrower tile would spend too much of its time on the margins of its rows.
inline Index least_tile_columns(const GaussianAxis& across) {
  return across.coarse() ? 128 * across.period : 1024;
}

// Wider tiles read and write memory in longer runs, but the ring should fit the second-level cache.
inline Index tile_columns(const JetLayer& layer) {
  constexpr Index kRingFloats = Index{1} << 16;
  const Index rows = (layer.order + 1) * (layer.filters->down.length + kJetBlock.rows - 1);
  return std::max(kRingFloats / rows, least_tile_columns(layer.filters->across));
}

// Shares out `rows` of a plane of `width` among the threads, as work(tile).
template <class Work>
void for_tiles(Stretch rows, Index width, Index widest, const Execution& execution,
               const Work& work) {
  constexpr Index kFewestPixels = Index{1} << 15;  // less would not repay waking a thread
  constexpr Index kMostPixels = Index{1} << 21;    // more would delay a cancellation
  const Index columns = round_up(ceil_div(width, ceil_div(width, widest)), 2 * kRowBlock);
  const Index across = ceil_div(width, columns);
  const int workers = worker_count(execution);
  const Index share = ceil_div(rows.size(), workers == 1 ? 1 : ceil_div(2 * workers, across));
  const Index height = round_up(std::clamp(share, ceil_div(kFewestPixels, columns),
                                           ceil_div(kMostPixels, std::min(columns, width))),
                                kJetBlock.rows);
  parallel_for(ceil_div(rows.size(), height) * across, execution, [&](Index index, int) {
    const Index top = rows.first + index / across * height;
    const Index left = index % across * columns;
    work(Region{top, left, {std::min(height, rows.last - top), std::min(columns, width - left)}});
  });
}

// Calls work(block) for a tile's blocks, which have up to `columns` columns, in reading order.
template <class Work>
void for_blocks(Region tile, Index columns, const Work& work) {
  for (Index y = tile.top; y < bottom(tile); y += kJetBlock.rows) {
    const Index rows = std::min(kJetBlock.rows, bottom(tile) - y);
    for (Index x = tile.left; x < right(tile); x += columns) {
      work(Region{y, x, {rows, std::min(columns, right(tile) - x)}});
    }
  }
}

inline Region in_whole_vectors(Region block) {
  block.shape.columns = round_up(block.shape.columns, kMaxLanes);
  return block;
}

// Where a derivative of total order n goes, with the gain and offset that restore the image's
// units.
OutputRows in_own_units(View<float> plane, const Survey& levels, double sigma, int n);

// Writes `rows` of a layer's terms. Each of `terms` starts at the first of those rows.
void write_layer(const JetLayer& layer, Stretch rows, const OutputRows* terms,
                 const Execution& execution);

}  // namespace striate
