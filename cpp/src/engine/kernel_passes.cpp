#include "engine/kernel_passes.hpp"

#include <algorithm>
#include <complex>

#include "engine/synthesis.hpp"
#include "image/plane.hpp"
#include "runtime/parallel.hpp"

namespace striate {
namespace {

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

void tabulate(const FilterSet& filters, Pass& pass) {
  const Plane<float> kernel = combine_kernels(filters, pass);
  // The FFT has the inverse's sign, so it reads the rows upside down. The last element is zero.
  const LaneFft& fft = pass.y.grid->fft;
  for (const Index k : fft.order) {
    const Index row = (pass.kernel_rows / 2 - k + fft.size) % fft.size;
    pass.kernel_gather.push_back(static_cast<std::int32_t>(std::min(row, pass.kernel_rows)));
  }
  for (Index slab = 0; slab < pass.slabs; ++slab) {
    dispatch<ColumnKernels>([&](auto kernels) {
      kernels.transform_kernel(pass, kernel.view(), slab, &pass.stored[slab * pass.gains_size()]);
    });
  }
}

}  // namespace

Shape padded_shape(const FilterSet& filters) {
  Shape reach;
  for (int filter = 0; filter < filters.count(); ++filter) {
    const Kernel kernel = filters.kernel(filter);
    reach = {std::max(reach.rows, kernel.rows / 2), std::max(reach.columns, kernel.columns / 2)};
  }
  const auto padded = [&](Index pixels, Index margin) {
    const bool wraps_itself = filters.boundary() == Boundary::periodic && 2 * margin < pixels;
    if ((wraps_itself || margin == 0) && LaneFft::supports(pixels)) return pixels;
    Index length = round_up(pixels + 2 * margin, 8);
    while (!LaneFft::supports(length)) length += 8;
    return length;
  };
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
    pass.stored.reserve(pass.slabs * pass.gains_size());
  }
  parallel_for(std::ssize(plan.passes), execution,
               [&](Index i, int) { tabulate(filters, plan.passes[i]); });
}

}  // namespace striate
