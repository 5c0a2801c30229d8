#include "striate/missing.hpp"

#include "image/fill.hpp"
#include "image/pixels.hpp"
#include "image/usual.hpp"
#include "runtime/overlap.hpp"
#include "runtime/require.hpp"

namespace striate {

void fill_missing(View<float> image, View<const std::uint8_t> present, const Execution& execution) {
  require_pixels(image);
  require_mask(present, image.shape());
  fill_gaps({image, 1, 0}, present, execution);
}

Index drop_stuck_pixels(const Image& image, View<std::uint8_t> present,
                        const Execution& execution) {
  require_apart(image, present);
  survey(image, execution);  // for its checks, before a no-data code can pass for stuck pixels
  require_mask(present, image.shape);
  const List<Index> stuck = find_stuck_pixels(image, {image, present, execution}, execution);
  for (const Index at : stuck) present(at / present.columns, at % present.columns) = 0;
  return std::ssize(stuck);
}

}  // namespace striate
