/// \file
/// An image as light, at several scales: what profiles and patches are sampled from.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "striate/api.hpp"
#include "striate/execution.hpp"
#include "striate/view.hpp"

namespace striate {

struct QuadTreeOptions {
  bool srgb = false;          ///< Whether the values are sRGB-encoded, rather than linear.
  int levels = 5;             ///< 1 to 16.
  double point_spread = 0.8;  ///< The camera's blur, as a Gaussian σ in pixels: 0.1 to 16.
  double blur = 0;            ///< A Gaussian σ in pixels, added to the camera's: 0 to 16.
  bool negate = false;
  bool keep_clipped = false;
  std::uint64_t seed = 0;  ///< For the dequantisation.
  /// Empty, or of the image's shape and not 0 where a pixel is missing. Such pixels are left out as
  /// clipped ones are. Their values should be typical of the image, as they are blurred with it.
  View<const std::uint8_t> missing = {};
  /// Makes every level the log of its light, after all blurring. Light of 0 or less becomes NaN.
  bool logarithm = false;
};

/// The quad tree of section 3.1.1 of Griffin's paper (see `find_mode`).
///
/// Level 0 is the image's linear luminance, scaled so that its stored values span 0 to 1, but
/// for any that lie over 1000 interquartile ranges out, such as no-data markers. Pixel (r, c) of
/// each further level is pixel (2r, 2c) of the last, blurred by √3 point spreads, so that all
/// levels have the same point spread in their own pixels. Borders reflect.
///
/// **Dequantisation.** In an image with 8 to 8192 distinct values, of whatever type, each value is
/// spread uniformly over its quantisation interval, or smooth shading would read as steps. An image
/// with fewer is taken to be a drawing, and one with more to be continuous.
///
/// **Clipping.** In a quantised image the highest value is clipped if it is the type's highest, or
/// if it is twice as frequent as the next and at most a quarter of the image, as a saturated
/// sensor leaves it. Likewise the lowest, if it is 0. A colour pixel is clipped when any channel is
/// at the top or all are at the bottom. Clipped pixels are NaN in the tree, as are the blurred
/// pixels that owe them over a twentieth of their value.
class STRIATE_API QuadTree {
 public:
  /// \throws std::invalid_argument for an option out of range or a pixel that is not finite.
  explicit QuadTree(const Image& image, const QuadTreeOptions& options = {},
                    const Execution& execution = {});

  /// The levels, finest first. They are contiguous, and live as long as the tree.
  [[nodiscard]] const std::vector<View<const float>>& levels() const { return levels_; }

 private:
  std::shared_ptr<float> pixels_;
  std::vector<View<const float>> levels_;
};

/// Writes the linear luminance of an sRGB image, with white as 1.
///
/// \throws std::invalid_argument for values that are not finite, or are far outside 0 to 1.
STRIATE_API void srgb_luminance(const Image& image, View<float> out,
                                const Execution& execution = {});

}  // namespace striate
