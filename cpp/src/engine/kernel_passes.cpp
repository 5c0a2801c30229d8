#include "engine/kernel_passes.hpp"

#include <algorithm>
#include <complex>

#include "image/convolve.hpp"
#include "image/plane.hpp"
#include "runtime/parallel.hpp"

namespace striate {
namespace {

constexpr Index kMostDirectTaps = 81;

template <class Use>
void for_taps(Kernel kernel, const Use& use) {
  for (Index y = 0; y < kernel.rows; ++y) {
    for (Index x = 0; x < kernel.columns; ++x)
      use(y - kernel.rows / 2, x - kernel.columns / 2, kernel(y, x));
  }
}

bool is_real(Kernel kernel) {
  bool real = true;
  for_taps(kernel, [&](Index, Index, std::complex<double> tap) { real &= tap.imag() == 0; });
  return real;
}

// The pass's kernel plus i times its partner's, about one centre, as (re, im) pairs. Each is
// divided by its norm first, so that neither drowns in the other's rounding.
Plane<float> combine_kernels(const FilterSet& filters, Pass& pass) {
  const Kernel kernels[2] = {filters.kernel(pass.filter),
                             pass.partner < 0 ? Kernel() : filters.kernel(pass.partner)};
  const Index rows = std::max(kernels[0].rows, kernels[1].rows) | 1;
  const Index columns = std::max(kernels[0].columns, kernels[1].columns) | 1;
  Plane<float> combined({rows, 2 * columns});
  for (int i = 0; i < 2; ++i) {
    double norm = 0;
    for_taps(kernels[i], [&](Index, Index, std::complex<double> tap) { norm += std::abs(tap); });
    pass.norms[i] = static_cast<float>(norm);
    if (norm == 0) continue;
    for_taps(kernels[i], [&](Index y, Index x, std::complex<double> tap) {
      tap *= std::complex<double>(1 - i, i) / norm;
      float* pair = &combined(rows / 2 + y, 2 * (columns / 2 + x));
      pair[0] += static_cast<float>(tap.real());
      pair[1] += static_cast<float>(tap.imag());
      pass.mean_gain[0] += tap.real();
      pass.mean_gain[1] += tap.imag();
    });
  }
  return combined;
}

// The weights for RowMix, whose four outputs are the real and imaginary parts of two rows. Its
// inputs are the pixels under the kernel at both rows, in reading order.
void tabulate_direct(const Plane<float>& kernel, Pass& pass) {
  const Index columns = kernel.shape().columns / 2;
  pass.kernel_columns = columns;
  float* weight = pass.stored.reserve((pass.kernel_rows + 1) * columns * RowMix::kOutputs);
  for (Index y = pass.kernel_rows - 1; y >= -1; --y) {  // a convolution turns its kernel round
    for (Index x = columns - 1; x >= 0; --x) {
      for (Index output = 0; output < RowMix::kOutputs; ++output) {
        const Index row = y + output / 2;
        *weight++ = row >= 0 && row < pass.kernel_rows ? kernel(row, 2 * x + output % 2) : 0;
      }
    }
  }
}

void tabulate_transform(const Plane<float>& kernel, Pass& pass) {
  pass.stored.reserve(pass.slabs * pass.gains_size());
  // The FFT has the inverse's sign, so it reads the rows upside down. The last element is zero.
  const LaneFft& fft = pass.y.grid->fft;
  for (const Index k : fft.order) {
    const Index row = (pass.kernel_rows / 2 - k + fft.size) % fft.size;
    pass.kernel_gather.push_back(static_cast<std::int32_t>(std::min(row, pass.kernel_rows)));
  }
  for (Index slab = 0; slab < pass.slabs; ++slab) {
    dispatch<SlabKernels>([&](auto kernels) {
      kernels.transform_kernel(pass, kernel.view(), slab, &pass.stored[slab * pass.gains_size()]);
    });
  }
}

Shape kernels_reach(const FilterSet& filters) {
  Shape reach;
  for (int filter = 0; filter < filters.count(); ++filter) {
    const Kernel kernel = filters.kernel(filter);
    reach = {std::max(reach.rows, kernel.rows / 2), std::max(reach.columns, kernel.columns / 2)};
  }
  return reach;
}

// A slightly longer FFT may have fewer stages. The steps around it cost about two more.
Index quickest_length(Index least) {
  const auto cost = [](Index length) { return length * (std::ssize(LaneFft(length).stages) + 2); };
  Index best = 0;
  for (Index length = round_up(least, 8); best == 0 || 8 * length < 9 * least; length += 8) {
    if (LaneFft::supports(length) && (best == 0 || cost(length) < cost(best))) best = length;
  }
  return best;
}

}  // namespace

bool suits_direct(const FilterSet& filters) {
  const Shape reach = kernels_reach(filters);
  return (2 * reach.rows + 1) * (2 * reach.columns + 1) <= kMostDirectTaps &&
         filters.sampling().stride == 1;
}

Shape padded_shape(const FilterSet& filters) {
  const bool direct = suits_direct(filters);
  const auto padded = [&](Index pixels, Index margin) {
    const bool wraps_itself = filters.boundary() == Boundary::periodic && 2 * margin < pixels;
    if (!direct && (wraps_itself || margin == 0) && LaneFft::supports(pixels)) return pixels;
    return quickest_length(pixels + 2 * margin + (direct ? 2 : 0));  // rows are convolved in twos
  };
  const Shape reach = kernels_reach(filters);
  return {padded(filters.shape().rows, reach.rows), padded(filters.shape().columns, reach.columns)};
}

void add_kernel_passes(BankPlan::Tables& plan, const Execution& execution) {
  const FilterSet& filters = *plan.filters;
  for (int filter = 0; filter < filters.count(); ++filter) {
    Pass& pass = plan.passes.emplace_back(plan.whole.y, plan.whole.x, filter);
    pass.real = is_real(filters.kernel(filter));
    if (pass.real && filter + 1 < filters.count() && is_real(filters.kernel(filter + 1))) {
      pass.partner = ++filter;
    }
    const Index partner_rows = pass.partner < 0 ? 0 : filters.kernel(pass.partner).rows;
    pass.kernel_rows = std::max(filters.kernel(pass.filter).rows, partner_rows) | 1;
  }
  parallel_for(std::ssize(plan.passes), execution, [&](Index i, int) {
    const Plane<float> kernel = combine_kernels(filters, plan.passes[i]);
    (plan.direct ? tabulate_direct : tabulate_transform)(kernel, plan.passes[i]);
  });
}

void convolve_rows(const SynthesisJob& job, const SynthesisScratch& scratch, Index top) {
  const Pass& pass = *job.pass;
  const auto [rows, columns] = job.plan->shape;
  const Shape padded = job.plan->transformed;
  const Index left = (padded.columns - columns) / 2 - pass.kernel_columns / 2;
  const Index above = (padded.rows - rows) / 2 - pass.kernel_rows / 2;
  const TileRows& parts = scratch.rings[0];
  float* zeros = scratch.rings[1].even;
  std::fill_n(zeros, parts.stride, 0.F);

  const float* inputs[2 * kMostDirectTaps];
  RowMix mix{.rows = inputs,
             .count = (pass.kernel_rows + 1) * pass.kernel_columns,
             .reference = zeros,
             .weights = pass.stored.data(),
             .width = columns};
  for (Index y = 0; y < std::min<Index>(simd_lanes(), rows - top); y += 2) {
    const float* corner = job.slabs + (above + top + y) * padded.columns + left;
    for (Index row = 0, i = 0; row <= pass.kernel_rows; ++row) {
      for (Index x = 0; x < pass.kernel_columns; ++x)
        inputs[i++] = corner + row * padded.columns + x;
    }
    for (Index output = 0; output < RowMix::kOutputs; ++output) {
      mix.out[output] =
          (output % 2 == 0 ? parts.even : parts.odd) + (y + output / 2) * parts.stride;
      mix.offsets[output] = static_cast<float>(job.mean * pass.mean_gain[output % 2]);
      std::fill(mix.out[output] + columns, mix.out[output] + parts.stride, 0.F);
    }
    dispatch<ConvolveKernels>([&](auto kernels) { kernels.mix_rows(mix); });
  }
}

}  // namespace striate
