// Steps 5 and 6 of plan.hpp.
#include "engine/axis_lanes.hpp"
#include "engine/synthesis.hpp"
#include "runtime/quick_math.hpp"

namespace striate {
namespace {

// The job's gain for each bin of y, on the block of lanes that starts at |kx| = `column`.
void sum_gains(const SynthesisJob& job, Index column, bool negative, float* gains) {
  const Axis& y = job.pass->y;
  const FilterSet& filters = *job.plan->filters;
  for (Index bin = 0; bin < y.bins; ++bin) store(gains + bin * kLanes, Floats(0.F));
  const auto add = [&](int filter, float weight) {
    const Passband& band = job.plan->passbands.data()[filter];
    if (weight == 0 || column > (negative ? -band.x.low : band.x.high)) return;
    filters.add_gains(filter, weight, {0, column, false, negative},
                      {gains, {smaller(band.y.high, y.band.high) + 1, kLanes}});
    filters.add_gains(
        filter, weight, {1, column, true, negative},
        {gains + (y.negatives + 1) * kLanes, {smaller(-band.y.low, -y.band.low), kLanes}});
  };
  if (job.weights == nullptr) return add(job.pass->filter, 1);
  for (int filter = 0; filter < filters.count(); ++filter) add(filter, job.weights[filter]);
}

// Calls use(k, bin, factor) for each frequency of an axis's band.
template <class Use>
STRIATE_INLINE void for_bins(const Axis& axis, const Use& use) {
  const float* factors = axis.factors.data();
  const auto at = [&](Index k, Index bin) {
    const float* factor = factors + 2 * bin - (bin & (kLanes - 1));
    use(k, bin, Complex{Floats(factor[0]), Floats(factor[kLanes])});
  };
  for (Index k = 0, last = axis.band.high; k <= last; ++k) at(k, k);
  for (Index k = -1, last = axis.band.low, zero_bin = axis.negatives; k >= last; --k) {
    at(k, zero_bin - k);
  }
}

// Step 5: fills the bins of y with the slab times the gain.
void filter_slab(const SynthesisJob& job, const SynthesisScratch& scratch, Index index) {
  const Pass& pass = *job.pass;
  const Axis& y = pass.y;
  const SlabPlace place = pass.slab(index);
  const float* values = job.slabs + place.slab * job.plan->slab_size;
  const float* gains = scratch.gains;
  float* const bins = scratch.bins;
  if (pass.stored.data() != nullptr) {
    gains = pass.stored.data() + index * pass.gains_size();
  } else {
    SlabKernels<kLevel>::write_gains(job, index, scratch.gains);
  }

  // A real image has F(ky, -kx) = conj F(-ky, kx), and its cosine transform is real and even.
  const Index length = job.plan->rows.length;
  const Floats conjugate(place.negative ? -1.F : 1.F);
  const auto spectrum = [=](Index k) {
    const Index row = place.negative ? -k : k;
    const Complex z = load_element(values + (row < 0 ? row + length : row) * kElement);
    return Complex{z.re, z.im * conjugate};
  };
  if (y.side->mirrored) {
    const float* second_gains = gains + y.bins * kLanes;
    for_bins(y, [=](Index k, Index bin, Complex factor) {
      const Complex z = load_element(values + (k < 0 ? -k : k) * kElement);
      const Complex filtered{z.re * load(gains + bin * kLanes),
                             z.im * load(second_gains + bin * kLanes)};
      store_element(bins + bin * kElement, filtered * factor);
    });
  } else if (pass.kernel_rows > 0) {
    const float* response = scratch.points;
    LaneFftKernels<kLevel>::run(y.grid->fft, gains, pass.kernel_gather.data(), scratch.points);
    for_bins(y, [=](Index k, Index bin, Complex factor) {
      const Complex gain = load_element(response + (k < 0 ? k + length : k) * kElement);
      store_element(bins + bin * kElement, spectrum(k) * gain * factor.re);
    });
  } else {
    for_bins(y, [=](Index k, Index bin, Complex factor) {
      store_element(bins + bin * kElement, spectrum(k) * (load(gains + bin * kLanes) * factor.re));
    });
  }

  // The mean was removed before rounding. Its response returns here, in the bin of zero frequency.
  // A kernel's returns in step 8 instead, where it cannot drown its partner's.
  if (index > 0 || pass.kernel_rows > 0) return;
  double gain = pass.mean_gain[0];
  for (int filter = 0; job.weights != nullptr && filter < job.plan->filters->count(); ++filter) {
    gain += job.weights[filter] * job.plan->filters->mean_gain(filter);
  }
  const auto pixels = static_cast<double>(job.plan->columns.length * length);
  bins[0] += static_cast<float>(job.mean * gain * pixels * y.factors.data()[0]);
}

}  // namespace

template <Simd level>
void SlabKernels<level>::write_gains(const SynthesisJob& job, Index index, float* gains) {
  const SlabPlace place = job.pass->slab(index);
  sum_gains(job, place.column, place.negative, gains);
  if (job.pass->y.side->mirrored) {
    sum_gains(job, place.column + kLanes, place.negative, gains + job.pass->y.bins * kLanes);
  }
}

// `kernel` holds (re, im) pairs. Its centre is the origin.
template <Simd level>
void SlabKernels<level>::transform_kernel(const Pass& pass, View<const float> kernel, Index index,
                                          float* rows) {
  const Side& side = *pass.x.side;
  const SlabPlace place = pass.slab(index);
  const Index width = kernel.columns / 2;
  for (Index row = 0; row <= kernel.rows; ++row) store_element(rows + row * kElement, zero());
  for (Index column = 0; column < width; ++column) {
    alignas(64) float wave[kElement];
    for (Index lane = 0; lane < kLanes; ++lane) {
      const Index kx = place.negative ? -(place.column + lane) : place.column + lane;
      const Index phase = (kx * (width / 2 - column) % side.period + side.period) % side.period;
      wave[lane] = side.roots.data()[4 * phase];
      wave[kLanes + lane] = side.roots.data()[4 * phase + 1];
    }
    const Complex turn = load_element(wave);
    for (Index row = 0; row < kernel.rows; ++row) {
      float* sum = rows + row * kElement;
      store_element(sum, load_element(sum) +
                             turn * broadcast(kernel.data + row * kernel.stride + 2 * column));
    }
  }
}

template <Simd level>
void SlabKernels<level>::invert_slab(const SynthesisJob& job, const SynthesisScratch& scratch,
                                     Index index) {
  const Axis& y = job.pass->y;
  const Axis& x = job.pass->x;
  filter_slab(job, scratch, index);
  close_bins(y, scratch.bins);
  invert(y, scratch.bins, scratch.points);  // step 6, which the rest of this function completes

  // A mirrored slab holds two real blocks of columns, which went through the FFT as one.
  const bool mirrored = y.side->mirrored;
  const SlabPlace place = job.pass->slab(index);
  const Index bin = (place.negative ? x.negatives : 0) + place.column;
  const bool two_blocks =
      mirrored && place.column + kLanes <= (place.negative ? -x.band.low : x.band.high);
  const float* factors = x.factors.data() + 2 * bin;
  const Complex factor = load_element(factors) * Floats(mirrored ? 0.5F : 1.F);
  const Complex second_factor =
      two_blocks ? load_element(factors + kElement) * Floats(0.5F) : zero();
  const Index step = y.side->stride;
  const bool shifted = job.response && y.centre != 0 && !y.deferred;
  Carrier carrier(y, 0, step);

  // Calls use(i, z) for each of the strip's lines, or for their mirror images in the period.
  const auto read = [&](Index top, Index count, bool backward, const auto& use) {
    if (!y.deferred) {
      const Index first = backward ? y.side->period - 1 - top * step : top * step;
      return sample(*y.grid, scratch.points, first, backward ? -step : step, count, use);
    }
    const Index size = y.grid->fft.size;
    const Index lead = y.grid->lead();
    for (Index i = 0; i < count; ++i) {
      const Index mirror = 2 * lead - (top + i);  // about point 0, which is line `lead`
      const Index line = !backward ? top + i : mirror < 0 ? mirror + size : mirror;
      use(i, load_element(scratch.points + line * kElement));
    }
  };

  alignas(64) float blocks[2][kLanes * kElement];
  for (Index top = 0; top < y.lines; top += kLanes) {
    const Index rows = smaller(kLanes, y.lines - top);
    float* bins = job.strips + top / kLanes * job.strip_size + bin * kElement;
    if (job.prefetch && top + kLanes < y.lines) {
      prefetch(bins + job.strip_size, (two_blocks ? 2 : 1) * kLanes * kElement);
    }
    if (mirrored) {
      read(top, rows, true,
           [&](Index i, Complex z) { store_element(blocks[1] + i * kElement, z); });
      read(top, rows, false, [&](Index i, Complex z) {
        const Complex mirror = load_element(blocks[1] + i * kElement);
        store_element(blocks[0] + i * kElement, first_of_pair(z, mirror) * factor);
        store_element(blocks[1] + i * kElement, second_of_pair(z, mirror) * second_factor);
      });
    } else {
      read(top, rows, false,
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
void SlabKernels<level>::filter_profiles(const SynthesisJob& job, const ProfileLine* lines,
                                         Index count) {
  const Axis& x = job.pass->x;
  const bool mirrored = x.side->mirrored;
  for (Index bin = 0; bin < x.bins; bin += kLanes) {
    const bool negative = bin >= x.negatives;
    const Index block = (negative ? bin - x.negatives : bin) / kLanes;
    const float* slab = job.slabs + (mirrored ? block / 2 : block) * job.plan->slab_size;
    const Complex factor = load_element(x.factors.data() + 2 * bin);
    alignas(64) float filtered[kLanes * kElement];
    for (Index i = 0; i < count; ++i) {
      Complex z = load_element(slab + lines[i].signal * kElement);
      z = mirrored ? Complex{block % 2 == 0 ? z.re : z.im, Floats(0.F)}
                   : Complex{z.re, negative ? -z.im : z.im};
      z = z * load(lines[i].gains + bin);
      if (bin == 0) {
        const Floats total(lines[i].mean * static_cast<float>(x.side->length));
        z.re += xsimd::select(lane_numbers() == Floats(0.F), total, Floats(0.F));
      }
      store_element(filtered + i * kElement, z * factor);
    }
    store_block(filtered, count, job.strips + bin * kElement);
  }
}

template struct SlabKernels<kLevel>;

}  // namespace striate
