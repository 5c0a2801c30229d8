// sRGB (IEC 61966-2-1), for the functions that model light.
#pragma once

#include <cmath>

namespace striate {

// The shares of linear red, green and blue in luminance.
inline constexpr double kLuminance[3] = {0.2126, 0.7152, 0.0722};

inline double srgb_to_linear(double value) {
  return value <= 0.04045 ? value / 12.92 : std::pow((value + 0.055) / 1.055, 2.4);
}

}  // namespace striate
