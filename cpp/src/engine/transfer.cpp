// A set's gains as arrays, for plots and for other programs' FFTs.
#include <algorithm>

#include "runtime/dispatch.hpp"
#include "runtime/parallel.hpp"
#include "runtime/require.hpp"
#include "striate/bank.hpp"

namespace striate {

void transfer(const FilterSet& filters, Stack<float> out, const Execution& execution) {
  const Shape period = filters.period();
  require_planes(out, filters.count(), period);
  require(filters.kernel(0).shape().size() == 0,
          "kernels have complex gains: transform them instead");
  // Zero frequency has no sign, and a Nyquist bin has both. Each takes the mean of the two.
  const auto share = [](Index k, Index length) { return k == 0 || 2 * k == length ? 0.5F : 1.F; };
  const auto place = [](Index k, bool negative, Index length) {
    return negative && k > 0 ? length - k : k;
  };

  parallel_for(filters.count(), execution, [&](Index filter, int) {
    const View<float> gains = out[filter];
    for (Index y = 0; y < period.rows; ++y) std::fill_n(gains.row(y), period.columns, 0.F);
    const Shape size{period.rows / 2 + 1, simd_lanes()};
    const Buffer<float> memory(size.size());
    const View<float> sums(memory.data(), size);
    for (Index left = 0; left <= period.columns / 2; left += size.columns) {
      for (int quadrant = 0; quadrant < 4; ++quadrant) {
        const FrequencyBlock block{0, left, quadrant / 2 == 1, quadrant % 2 == 1};
        std::fill_n(sums.data, size.size(), 0.F);
        filters.add_gains(static_cast<int>(filter), 1, block, sums);
        for (Index y = 0; y < size.rows; ++y) {
          float* row = gains.row(place(y, block.negative_y, period.rows));
          for (Index x = left; x < std::min(left + size.columns, period.columns / 2 + 1); ++x) {
            row[place(x, block.negative_x, period.columns)] +=
                sums(y, x - left) * share(y, period.rows) * share(x, period.columns);
          }
        }
      }
    }
  });
}

}  // namespace striate
