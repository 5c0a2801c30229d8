#include "filters/bank/lane_fft.hpp"

#include <complex>
#include <numbers>

namespace striate {
namespace {

constexpr int kRadices[] = {16, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2};

// Whether `length` is a product of `count` radices up to `largest`. They are appended, smallest
// first.
bool factor(Index length, int count, int largest, std::vector<int>& radices) {
  if (count == 0) return length == 1;
  for (const int radix : kRadices) {
    if (radix <= largest && length % radix == 0 &&
        factor(length / radix, count - 1, radix, radices)) {
      radices.push_back(radix);
      return true;
    }
  }
  return false;
}

// The fewest stages, since each is a pass over memory; then the most even radices.
std::vector<int> choose_radices(Index length) {
  std::vector<int> radices;
  for (int count = 1; length > 1; ++count) {
    for (const int largest : {8, 10, 16}) {
      if (factor(length, count, largest, radices)) return {radices.rbegin(), radices.rend()};
    }
  }
  return {1};
}

}  // namespace

bool LaneFft::supports(Index length) {
  for (const int prime : {2, 3, 5, 7, 11, 13}) {
    while (length % prime == 0) length /= prime;
  }
  return length == 1;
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
