#include <algorithm>

#include "filters/bank/gain.hpp"
#include "runtime/parallel.hpp"
#include "runtime/require.hpp"

namespace striate {
namespace {

// Where frequency +-k falls in FFT order, and its share: both signs meet at 0 and at Nyquist.
struct Bin {
  Bin(Index k, bool negative, Index period)
      : index(negative && k > 0 ? period - k : k), share(k == 0 || 2 * k == period ? 0.5F : 1.F) {}
  Index index;
  float share;
};

}  // namespace

void transfer(const LogGaborBank& bank, Stack<float> out, const Execution& execution) {
  validate(bank);
  const Shape shape = out.shape();
  require_image_shape(shape);
  require_planes(out, bank.filters(), shape);
  const std::vector<Filter> filters = make_filters(bank, shape);
  const PolarGrid grid(shape, execution);
  const Index lanes = simd_lanes();

  parallel_for(out.planes, execution, [&](Index filter, int) {
    const View<float> plane = out[filter];
    for (Index y = 0; y < shape.rows; ++y) std::fill_n(plane.row(y), shape.columns, 0.F);
    std::vector<float> gains(grid.rows * lanes);
    for (Index column = 0; column <= shape.columns / 2; column += lanes) {
      checkpoint(execution);
      const Index width = std::min(lanes, shape.columns / 2 + 1 - column);
      for (int quadrant = 0; quadrant < 4; ++quadrant) {
        const bool negative_y = quadrant / 2 == 1;
        const bool negative_x = quadrant % 2 == 1;
        std::ranges::fill(gains, 0.F);
        dispatch<GainKernels>([&](auto kernels) {
          kernels.add_gains(filters[filter], 1, negative_y, negative_x, grid.block(column),
                            grid.rows, gains.data());
        });
        for (Index k = 0; k < grid.rows; ++k) {
          const Bin y(k, negative_y, shape.rows);
          for (Index lane = 0; lane < width; ++lane) {
            const Bin x(column + lane, negative_x, shape.columns);
            plane(y.index, x.index) += y.share * x.share * gains[k * lanes + lane];
          }
        }
      }
    }
  });
}

}  // namespace striate
