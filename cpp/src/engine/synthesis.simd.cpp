#include "engine/synthesis.hpp"
#include "engine/complex_lanes.hpp"
#include "runtime/lanes.hpp"
#include "runtime/quick_math.hpp"

namespace striate {
namespace {

// From the axis's bins to its grid.
void invert(const Axis& axis, float* in, float* out) {
  store_element(in + axis.negatives * kElement, zero());
  if (axis.folds) {
    float* high = in + axis.band.high * kElement;
    store_element(high, load_element(high) + load_element(in + axis.bin(axis.band.low) * kElement));
  }
  const InverseGrid& grid = *axis.grid;
  LaneFftKernels<kLevel>::run(grid.fft, in, axis.gather.data(), out);
  if (grid.exact) return;
  for (Index tap = 0; tap < kTaps; ++tap) {  // the taps wrap round
    store_element(out + (grid.fft.size + tap) * kElement, load_element(out + tap * kElement));
  }
}

// Calls use(i, z) with sample `first + i * step` of the period, for i in [0, count).
template <class Use>
STRIATE_INLINE void sample(const InverseGrid& grid, const float* points, Index first, Index step,
                           Index count, const Use& use) {
  if (grid.exact) {
    for (Index i = 0; i < count; ++i) use(i, load_element(points + (first + i * step) * kElement));
    return;
  }
  const std::int32_t* starts = grid.starts.data() + first;
  const float* weights = grid.weights.data() + first * kTaps;
  for (Index i = 0; i < count;) {
    // Neighbouring samples have the same taps, which stay in registers.
    const std::int32_t start = starts[i * step];
    Complex taps[kTaps];
    STRIATE_UNROLL
    for (int tap = 0; tap < kTaps; ++tap)
      taps[tap] = load_element(points + (start + tap) * kElement);
    do {
      const float* weight = weights + i * step * kTaps;
      Complex sum = taps[0] * Floats(weight[0]);
      STRIATE_UNROLL
      for (int tap = 1; tap < kTaps; ++tap) sum = sum + taps[tap] * Floats(weight[tap]);
      use(i++, sum);
    } while (i < count && starts[i * step] == start);
  }
}

// Undoes an axis's shift to zero, at samples `first`, `first + step`, ... Energy does not need it.
class Carrier {
 public:
  Carrier(const Axis& axis, Index first, Index step)
      : roots_(axis.side->roots.data()),
        turn_(2 * axis.side->period),
        phase_(wrap(axis.centre * (2 * first + (axis.side->mirrored ? 1 : 0)))),
        advance_(wrap(2 * axis.centre * step)) {}

  STRIATE_INLINE Complex next() {
    const Complex value = broadcast(roots_ + 2 * phase_);
    phase_ += advance_;
    phase_ -= phase_ >= turn_ ? turn_ : 0;
    return value;
  }

 private:
  [[nodiscard]] Index wrap(Index phase) const { return (phase % turn_ + turn_) % turn_; }

  const float* roots_;
  Index turn_;
  Index phase_;
  Index advance_;
};

// The job's gain for each bin of y, on the block of lanes that starts at |kx| = `column`.
void sum_gains(const SynthesisJob& job, Index column, bool negative, float* gains) {
  const Axis& y = job.pass->y;
  const FilterSet& filters = *job.plan->filters;
  const Passband* passbands = job.plan->passbands.data();
  for (Index bin = 0; bin < y.bins; ++bin) store(gains + bin * kLanes, Floats(0.F));
  for (int i = 0; i < job.count; ++i) {
    const int filter = job.first_filter + i;
    const Passband& band = passbands[filter];
    if (job.weights[i] == 0 || column > (negative ? -band.x.low : band.x.high)) continue;
    filters.add_gains(filter, job.weights[i], {0, column, false, negative},
                      {gains, {smaller(band.y.high, y.band.high) + 1, kLanes}});
    filters.add_gains(
        filter, job.weights[i], {1, column, true, negative},
        {gains + (y.negatives + 1) * kLanes, {smaller(-band.y.low, -y.band.low), kLanes}});
  }
}

// Step 5: fills the bins of y with the slab times the gain.
void filter_slab(const SynthesisJob& job, const SynthesisScratch& scratch, Index slab,
                 bool negative) {
  const Axis& y = job.pass->y;
  const bool mirrored = y.side->mirrored;
  const Index length = job.plan->shape.rows;
  const float* values = job.slabs + slab * job.plan->slab_size;
  const float* factors = y.factors.data();
  const float* gains = scratch.gains;
  float* second_gains = scratch.gains + y.bins * kLanes;
  sum_gains(job, slab * (mirrored ? kElement : kLanes), negative, scratch.gains);
  if (mirrored) sum_gains(job, slab * kElement + kLanes, negative, second_gains);

  const Floats conjugate(negative ? -1.F : 1.F);
  for (Index k = y.band.low, last = y.band.high, negatives = y.negatives; k <= last; ++k) {
    const Index bin = k < 0 ? negatives - k : k;
    const float* factor = factors + 2 * bin - (bin & (kLanes - 1));
    Complex z;
    if (mirrored) {  // cosine transforms are real and even
      z = load_element(values + (k < 0 ? -k : k) * kElement);
      z = Complex{z.re * load(gains + bin * kLanes), z.im * load(second_gains + bin * kLanes)} *
          Complex{Floats(factor[0]), Floats(factor[kLanes])};
    } else {  // a real image has F(ky, -kx) = conj F(-ky, kx)
      const Index row = negative ? -k : k;
      z = load_element(values + (row < 0 ? row + length : row) * kElement);
      z = Complex{z.re, z.im * conjugate} * (load(gains + bin * kLanes) * Floats(factor[0]));
    }
    store_element(scratch.in + bin * kElement, z);
  }
}

// Turns `lanes` rows of one block of columns into that block's bins of a strip.
void store_block(float* block, Index rows, float* bins) {
  for (Index i = rows; i < kLanes; ++i) store_element(block + i * kElement, zero());
  transpose(block, kElement, bins, kElement);
  transpose(block + kLanes, kElement, bins + kLanes, kElement);
}

// Step 8.
template <bool energy, bool response>
void fill_tiles(const SynthesisJob& job, const SynthesisScratch& scratch, bool mirror) {
  constexpr Index kRun = 64;  // columns that wait in L1 to be transposed
  alignas(64) float runs[3][kRun * kLanes];
  const Axis& x = job.pass->x;
  const Index length = x.side->length;
  const Index first = mirror ? x.side->period - 1 : 0;
  const Index step = mirror ? -1 : 1;
  const Floats scale(job.scale);
  Carrier carrier(x, first, step);

  for (Index left = 0; left < length; left += kRun) {
    const Index count = smaller(kRun, length - left);
    float* const energies = job.by_column ? scratch.energy + left * kLanes : runs[0];
    sample(*x.grid, scratch.out, first + left * step, step, count, [&](Index i, Complex z) {
      if constexpr (energy) {
        store(energies + i * kLanes, magnitude(z.re, z.im) * scale);
      }
      if constexpr (response) {
        z = z * carrier.next() * scale;
        store(runs[1] + i * kLanes, z.re);
        store(runs[2] + i * kLanes, z.im);
      }
    });
    float* const tiles[] = {scratch.energy, scratch.even, scratch.odd};
    for (int part = energy && !job.by_column ? 0 : 1; part < (response ? 3 : 1); ++part) {
      for (Index i = count; i % kMaxLanes != 0; ++i) store(runs[part] + i * kLanes, Floats(0.F));
      for (Index i = 0; i < round_up(count, kMaxLanes); i += kLanes) {
        transpose(runs[part] + i * kLanes, kLanes, tiles[part] + left + i, scratch.stride);
      }
    }
  }
}

}  // namespace

template <Simd level>
void SynthesisKernels<level>::invert_slab(const SynthesisJob& job, const SynthesisScratch& scratch,
                                          Index slab, bool negative) {
  const Axis& y = job.pass->y;
  const Axis& x = job.pass->x;
  filter_slab(job, scratch, slab, negative);
  invert(y, scratch.in, scratch.out);  // step 6, which the rest of this function completes

  // A mirrored slab holds two real blocks of columns, which went through the FFT as one.
  const bool mirrored = y.side->mirrored;
  const Index column = slab * (mirrored ? kElement : kLanes);
  const Index bin = (negative ? x.negatives : 0) + column;
  const bool two_blocks = mirrored && column + kLanes <= (negative ? -x.band.low : x.band.high);
  const float* factors = x.factors.data() + 2 * bin;
  const Complex factor = load_element(factors) * Floats(mirrored ? 0.5F : 1.F);
  const Complex second_factor =
      two_blocks ? load_element(factors + kElement) * Floats(0.5F) : zero();
  const bool shifted = job.response && y.centre != 0;
  Carrier carrier(y, 0, 1);

  alignas(64) float blocks[2][kLanes * kElement];
  for (Index top = 0; top < y.side->length; top += kLanes) {
    const Index rows = smaller(kLanes, y.side->length - top);
    float* bins = job.strips + top / kLanes * job.strip_size + bin * kElement;
    if (job.prefetch && top + kLanes < y.side->length) {
      prefetch(bins + job.strip_size, (two_blocks ? 2 : 1) * kLanes * kElement);
    }
    if (mirrored) {
      sample(*y.grid, scratch.out, y.side->period - 1 - top, -1, rows,
             [&](Index i, Complex z) { store_element(blocks[1] + i * kElement, z); });
      sample(*y.grid, scratch.out, top, 1, rows, [&](Index i, Complex z) {
        const Complex mirror = load_element(blocks[1] + i * kElement);
        store_element(blocks[0] + i * kElement, first_of_pair(z, mirror) * factor);
        store_element(blocks[1] + i * kElement, second_of_pair(z, mirror) * second_factor);
      });
    } else {
      sample(*y.grid, scratch.out, top, 1, rows,
             [&](Index i, Complex z) { store_element(blocks[0] + i * kElement, z * factor); });
    }
    for (Index i = 0; shifted && i < rows; ++i) {
      const Complex turn = carrier.next();
      for (int block = 0; block < (two_blocks ? 2 : 1); ++block) {
        float* at = blocks[block] + i * kElement;
        store_element(at, load_element(at) * turn);
      }
    }
    store_block(blocks[0], rows, bins);
    if (two_blocks) store_block(blocks[1], rows, bins + kLanes * kElement);
  }
}

template <Simd level>
void SynthesisKernels<level>::invert_strip(const SynthesisJob& job, const SynthesisScratch& scratch,
                                           Index strip) {
  // Step 7.
  float* bins = job.strips + strip * job.strip_size;
  if (job.prefetch) prefetch(bins, job.strip_size);  // in order, since the FFT reads them scrambled
  invert(job.pass->x, bins, scratch.out);
}

template <Simd level>
void SynthesisKernels<level>::make_tiles(const SynthesisJob& job, const SynthesisScratch& scratch,
                                         bool mirror) {
  if (!job.response) return fill_tiles<true, false>(job, scratch, mirror);
  if (!job.energy) return fill_tiles<false, true>(job, scratch, mirror);
  fill_tiles<true, true>(job, scratch, mirror);
}

template struct SynthesisKernels<kLevel>;

}  // namespace striate
