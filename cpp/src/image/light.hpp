// From an image's stored values to linear light.
#pragma once

#include "striate/execution.hpp"
#include "striate/view.hpp"

namespace striate {

class LightReader {
 public:
  // The values are sRGB from 0 to 1, or else proportional to light in any unit. Refuses values that
  // can be neither: sRGB far above white, or light that is far below zero.
  LightReader(const Image& image, bool srgb, const Execution& execution);

  // Writes `count` pixels of one channel of row y, from column `left` on. They are never negative.
  // 1 is white for sRGB, and the image's brightest pixel for linear values.
  void read(Index y, Index left, Index count, int channel, float* out) const;

  // The stored value that is read as 1, with integers counted from 0 to 1.
  [[nodiscard]] double white() const { return white_; }

 private:
  Image image_;
  bool srgb_;
  double white_ = 1;
};

}  // namespace striate
