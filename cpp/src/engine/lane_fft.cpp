#include "engine/lane_fft.hpp"

#include <complex>
#include <numbers>

namespace striate {
namespace {

// Largest first. Each stage is a pass over memory, but past 8 the registers spill.
std::vector<int> choose_radices(Index length) {
  if (length == 1) return {1};
  std::vector<int> radices;
  for (const int radix : {8, 7, 6, 5, 4, 3, 2}) {
    // 4 x 4 is quicker than 8 x 2.
    while (length % radix == 0 && (radix != 8 || length % 32 != 16 || length % 3 == 0)) {
      radices.push_back(radix);
      length /= radix;
    }
  }
  return radices;
}

}  // namespace

bool LaneFft::supports(Index length) {
  for (const int prime : {2, 3, 5, 7}) {
    while (length % prime == 0) length /= prime;
  }
  return length == 1;
}

Index LaneFft::quick_size(Index least) {
  for (Index unit = 2;; unit *= 2) {
    for (const Index multiple : {4, 5, 6, 7}) {
      if (unit * multiple >= least) return unit * multiple;
    }
  }
}

std::vector<float> unit_roots(Index count) {
  // A float64 recurrence, restarted often enough to stay exact in float32.
  const double angle = 2 * std::numbers::pi / static_cast<double>(count);
  const std::complex<double> step = std::polar(1.0, angle);
  std::complex<double> root;
  std::vector<float> roots(2 * count);
  for (Index k = 0; k < count; ++k) {
    root = k % 64 == 0 ? std::polar(1.0, angle * static_cast<double>(k)) : root * step;
    roots[2 * k] = static_cast<float>(root.real());
    roots[2 * k + 1] = static_cast<float>(root.imag());
  }
  return roots;
}

LaneFft::LaneFft(Index length) : size(length), order(length) {
  const std::vector<float> roots = unit_roots(size);
  twiddles.reserve(2 * size);
  Index span = 1;
  for (const int radix : choose_radices(size)) {
    stages.push_back({radix, span, std::ssize(twiddles)});
    const Index step = size / (span * radix);
    for (Index j = 0; j < span; ++j) {
      for (Index q = 1; q < radix; ++q) {
        order[q * span + j] = static_cast<std::int32_t>(order[j] + q * step);
        twiddles.push_back(roots[2 * q * j * step]);
        twiddles.push_back(roots[2 * q * j * step + 1]);
      }
    }
    span *= radix;
  }
}

}  // namespace striate
