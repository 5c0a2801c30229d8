// The bank's gains in FFT order. Each is a radial part times an angular part, so a row of them
// takes one evaluation for each scale and one for each orientation.
#include <algorithm>

#include "filters/log_gabor/gains.hpp"
#include "runtime/parallel.hpp"
#include "runtime/require.hpp"

namespace striate {
namespace {

// The frequency of bin k in FFT order. An even period's Nyquist bin counts as -1/2.
float bin_frequency(Index k, Index period) {
  return static_cast<float>(2 * k < period ? k : k - period) / static_cast<float>(period);
}

// Filters for each scale's radial part, and then for each orientation's angular part.
std::vector<LogGabor> parts_of(const LogGaborBank& bank, Shape shape) {
  const std::vector<LogGabor> filters = make_filters(bank, shape);
  std::vector<LogGabor> parts;
  for (Index scale = 0; scale < bank.scales(); ++scale) {
    parts.emplace_back(filters[scale * bank.orientations]).angular = 0;
  }
  for (int orientation = 0; orientation < bank.orientations; ++orientation) {
    LogGabor& part = parts.emplace_back(filters[orientation]);
    part.radial = 0;
    part.has_cutoff = false;
  }
  return parts;
}

}  // namespace

void transfer(const LogGaborBank& bank, Stack<float> out, const Execution& execution) {
  validate(bank);
  const Shape shape = out.shape();
  require_image_shape(shape);
  require_planes(out, bank.filters(), shape);
  const std::vector<LogGabor> parts = parts_of(bank, shape);

  // A Nyquist bin takes the mean of the gains at -1/2 and +1/2. The latter follows the last column.
  const Index vectors = ceil_div(shape.columns + 1, simd_lanes());
  const Index width = vectors * simd_lanes();
  std::vector<float> across(width, 0.5F);
  for (Index x = 0; x < shape.columns; ++x) across[x] = bin_frequency(x, shape.columns);
  const Shape each{std::ssize(parts) + 2, width};
  const Buffer<float> scratch(worker_count(execution) * each.size());

  const Shape work{shape.rows, shape.columns * out.planes};
  for_rows(work, execution, [&](Index y, int worker) {
    const View<float> gains(&scratch[worker * each.size()], each);
    float* block = gains.row(std::ssize(parts));
    std::fill(gains.data, block, 0.F);
    const int signs = 2 * y == shape.rows ? 2 : 1;
    dispatch<GainKernels>([&](auto k) {
      for (int sign = 0; sign < signs; ++sign) {
        k.fill_row(across.data(), sign == 0 ? bin_frequency(y, shape.rows) : 0.5F, vectors, block);
        for (Index i = 0; i < std::ssize(parts); ++i) {
          k.add_gains(parts[i], 1.F / signs, false, false, block, vectors, gains.row(i));
        }
      }
      for (Index i = 0; i < std::ssize(parts) && shape.columns % 2 == 0; ++i) {
        gains(i, shape.columns / 2) = (gains(i, shape.columns / 2) + gains(i, shape.columns)) / 2;
      }
      for (int scale = 0, filter = 0; scale < bank.scales(); ++scale) {
        for (int o = 0; o < bank.orientations; ++o, ++filter) {
          k.multiply(gains.row(scale), gains.row(bank.scales() + o), shape.columns,
                     out[filter].row(y));
        }
      }
    });
  });
}

}  // namespace striate
