// Steps 7 and 8 of plan.hpp.
#include "engine/axis_lanes.hpp"
#include "engine/synthesis.hpp"
#include "runtime/quick_math.hpp"

namespace striate {
namespace {

// Where an output's samples lie in the period of x. A mirror partner's run back from its end.
struct Walk {
  Walk(const Pass& pass, int output) {
    const bool backward = output == 1 && !pass.real;
    first = backward ? pass.x.side->period - 1 : 0;
    step = backward ? -pass.x.side->stride : pass.x.side->stride;
  }
  Index first;
  Index step;
};

// Whether the FFT's last stage gives the magnitudes, so that its complex outputs are never stored.
bool takes_magnitudes(const SynthesisJob& job) {
  const Pass& pass = *job.pass;
  return !job.response && !pass.y.deferred && pass.kernel_rows == 0 && pass.x.grid->exact() &&
         pass.x.side->stride == 1 && pass.x.grid->fft.stages.size() > 1;
}

// Transposes `count` vectors, `step` apart, into columns of rows; and zeros up to a whole
// kMaxLanes.
STRIATE_INLINE void write_columns(const float* vectors, Index step, Index count, float* rows,
                                  Index stride) {
  Index x = 0;
  for (; x + kLanes <= count; x += kLanes) {
    transpose(vectors + x * step * kLanes, step * kLanes, rows + x, stride);
  }
  for (; x < round_up(count, kMaxLanes); x += kLanes) {
    alignas(64) float last[kLanes * kLanes];
    for (Index i = 0; i < kLanes; ++i) {
      store(last + i * kLanes,
            x + i < count ? load(vectors + (x + i) * step * kLanes) : Floats(0.F));
    }
    transpose(last, kLanes, rows + x, stride);
  }
}

// Samples the inverted strip into `rows`. `finish(z)` gives each sample its last touches.
template <bool energy, bool response, class Finish>
void fill_rows(const SynthesisJob& job, const SynthesisScratch& scratch, const Walk& walk,
               const TileRows& rows, Floats scale, Finish finish) {
  constexpr Index kRun = 64;  // columns that wait in L1 to be transposed
  alignas(64) float runs[3][kRun * kLanes];
  const Axis& x = job.pass->x;
  for (Index left = 0; left < x.side->outputs; left += kRun) {
    const Index count = smaller(kRun, x.side->outputs - left);
    float* const energies = energy && job.by_column ? rows.energy + left * kLanes : runs[0];
    sample(*x.grid, scratch.points, walk.first + left * walk.step, walk.step, count,
           [&](Index i, Complex z) {
             z = finish(z);
             if constexpr (energy) store(energies + i * kLanes, magnitude(z.re, z.im) * scale);
             if constexpr (response) {
               store(runs[1] + i * kLanes, z.re * scale);
               store(runs[2] + i * kLanes, z.im * scale);
             }
           });
    if (energy && !job.by_column) write_columns(runs[0], 1, count, rows.energy + left, rows.stride);
    if (response) {
      write_columns(runs[1], 1, count, rows.even + left, rows.stride);
      write_columns(runs[2], 1, count, rows.odd + left, rows.stride);
    }
  }
}

// One row of a tile is a weighted sum of complex rows, whose odd parts lie `to_odd` floats after
// their even parts. For a response, that sum is multiplied by `turn`.
struct RowRecipe {
  const float* even[kMostTaps];
  const float* weights;
  Index to_odd;
  Complex turn;
};

// Makes `count` columns of a row, from column `left` on.
template <int kTaps, bool energy, bool response>
void make_row(const RowRecipe& recipe, float gain, Index left, Index count, TileRows row) {
  const float* taps[kTaps];
  Floats weight[kTaps];
  STRIATE_UNROLL
  for (int tap = 0; tap < kTaps; ++tap) {
    taps[tap] = recipe.even[tap] + left;
    weight[tap] = Floats(recipe.weights[tap]);
  }
  const Index to_odd = recipe.to_odd;
  const Floats scale(gain);
  const Complex turn = recipe.turn * scale;
  for (Index x = 0; x < count; x += kLanes) {
    Complex z{load(taps[0] + x) * weight[0], load(taps[0] + to_odd + x) * weight[0]};
    STRIATE_UNROLL
    for (int tap = 1; tap < kTaps; ++tap) {
      z = z + Complex{load(taps[tap] + x), load(taps[tap] + to_odd + x)} * weight[tap];
    }
    if constexpr (energy) store(row.energy + x, magnitude(z.re, z.im) * scale);
    if constexpr (response) {
      z = z * turn;
      store(row.even + x, z.re);
      store(row.odd + x, z.im);
    }
  }
}

template <int kTaps>
void make_rows(const SynthesisJob& job, const RowRecipe* recipes, Index rows, float scale,
               const TileRows& tile) {
  constexpr Index kRun = 256;  // columns, few enough for the rows that are read to stay in L1
  const auto make = !job.response ? make_row<kTaps, true, false>
                    : job.energy  ? make_row<kTaps, true, true>
                                  : make_row<kTaps, false, true>;
  const Index width = round_up(job.pass->x.side->outputs, kMaxLanes);
  alignas(64) float energies[kLanes * kRun];  // on their way to columns
  for (Index left = 0; left < width; left += kRun) {
    const Index count = smaller(kRun, width - left);
    for (Index i = 0, at = left; i < rows; ++i, at += tile.stride) {
      float* const energy = job.by_column ? energies + i * kRun : tile.energy + at;
      make(recipes[i], scale, left, count, {energy, tile.even + at, tile.odd + at, 0});
    }
    if (!job.by_column || !job.energy) continue;
    for (Index i = rows * kRun; i < kLanes * kRun; i += kLanes) store(energies + i, Floats(0.F));
    for (Index x = 0; x < count; x += kLanes) {
      transpose(energies + x, kRun, tile.energy + (left + x) * kLanes, kLanes);
    }
  }
}

}  // namespace

template <Simd level>
void StripKernels<level>::close_strips(const SynthesisJob& job) {
  for (Index strip = 0; strip * kLanes < job.pass->y.lines; ++strip) {
    close_bins(job.pass->x, job.strips + strip * job.strip_size);
  }
}

template <Simd level>
void StripKernels<level>::invert_strip(const SynthesisJob& job, const SynthesisScratch& scratch,
                                       Index strip) {
  const Axis& x = job.pass->x;
  const float* bins = job.strips + strip * job.strip_size;
  if (job.prefetch) prefetch(bins, job.strip_size);  // in order, since the FFT reads them scrambled
  if (!takes_magnitudes(job)) return invert(x, bins, scratch.points);
  LaneFftKernels<level>::magnitudes(x.grid->fft, bins, x.gather.data(), scratch.points, job.scale,
                                    scratch.gains);
}

template <Simd level>
void StripKernels<level>::make_tile(const SynthesisJob& job, const SynthesisScratch& scratch,
                                    int output) {
  const Pass& pass = *job.pass;
  const Walk walk(pass, output);
  const TileRows& tile = scratch.tile;
  if (takes_magnitudes(job)) {
    const float* energies = scratch.gains + walk.first * kLanes;
    const Index count = pass.x.side->outputs;
    if (!job.by_column) return write_columns(energies, walk.step, count, tile.energy, tile.stride);
    for (Index x = 0; x < count; ++x) {
      store(tile.energy + x * kLanes, load(energies + x * walk.step * kLanes));
    }
    return;
  }

  const Floats scale(job.scale * pass.norms[output]);
  const auto fill = [&](auto finish) {
    if (!job.energy) return fill_rows<false, true>(job, scratch, walk, tile, scale, finish);
    fill_rows<true, true>(job, scratch, walk, tile, scale, finish);
  };
  if (pass.kernel_rows > 0) {
    const Complex mean{Floats(static_cast<float>(job.mean * pass.mean_gain[0])),
                       Floats(static_cast<float>(job.mean * pass.mean_gain[1]))};
    const auto finish = [=, real = pass.real](Complex z) {
      z = z + mean;
      return real ? Complex{output == 0 ? z.re : z.im, Floats(0.F)} : z;
    };
    return job.response ? fill(finish)
                        : fill_rows<true, false>(job, scratch, walk, tile, scale, finish);
  }
  if (!job.response) {
    return fill_rows<true, false>(job, scratch, walk, tile, scale, [](Complex z) { return z; });
  }
  Carrier carrier(pass.x, walk.first, walk.step);
  fill([&, shifted = pass.x.centre != 0](Complex z) { return shifted ? z * carrier.next() : z; });
}

template <Simd level>
void StripKernels<level>::fill_ring(const SynthesisJob& job, const SynthesisScratch& scratch,
                                    int output, Index strip) {
  const Walk walk(*job.pass, output);
  TileRows rows = scratch.rings[output];
  const Index offset = strip % SynthesisScratch::kRingStrips * kLanes * rows.stride;
  rows.even += offset;
  rows.odd += offset;
  if (!job.response || job.pass->x.centre == 0) {
    return fill_rows<false, true>(job, scratch, walk, rows, Floats(1.F),
                                  [](Complex z) { return z; });
  }
  Carrier carrier(job.pass->x, walk.first, walk.step);
  fill_rows<false, true>(job, scratch, walk, rows, Floats(1.F),
                         [&](Complex z) { return z * carrier.next(); });
}

template <Simd level>
void StripKernels<level>::interpolate_tile(const SynthesisJob& job, const SynthesisScratch& scratch,
                                           int output, Index top) {
  constexpr Index kRingRows = SynthesisScratch::kRingStrips * kLanes;
  const Axis& y = job.pass->y;
  const InverseGrid& grid = *y.grid;
  const TileRows& ring = scratch.rings[output];
  const Index rows = smaller(kLanes, y.side->outputs - top);
  Carrier carrier(y, top * y.side->stride, y.side->stride);
  RowRecipe recipes[kLanes];
  for (Index i = 0; i < rows; ++i) {
    const Index sample = (top + i) * y.side->stride;
    for (int tap = 0; tap < grid.taps; ++tap) {
      recipes[i].even[tap] =
          ring.even + (grid.starts.data()[sample] + tap) % kRingRows * ring.stride;
    }
    recipes[i].weights = grid.weights.data() + sample * grid.taps;
    recipes[i].to_odd = ring.odd - ring.even;
    recipes[i].turn = carrier.next();
  }
  (grid.taps == kMostTaps ? make_rows<kMostTaps> : make_rows<kFewTaps>)(job, recipes, rows,
                                                                        job.scale, scratch.tile);
}

template <Simd level>
void StripKernels<level>::finish_tile(const SynthesisJob& job, const SynthesisScratch& scratch,
                                      int output, Index top) {
  static constexpr float kWhole = 1;
  const TileRows& parts = scratch.rings[0];
  const float* zeros = scratch.rings[1].even;
  const Index rows = smaller(kLanes, job.plan->shape.rows - top);
  RowRecipe recipes[kLanes];
  for (Index i = 0; i < rows; ++i) {
    const float* even = (output == 0 ? parts.even : parts.odd) + i * parts.stride;
    recipes[i] = {{even},
                  &kWhole,
                  job.pass->real ? zeros - even : parts.odd - parts.even,
                  {Floats(1.F), Floats(0.F)}};
  }
  make_rows<1>(job, recipes, rows, job.scale * job.pass->norms[output], scratch.tile);
}

template struct StripKernels<kLevel>;

}  // namespace striate
