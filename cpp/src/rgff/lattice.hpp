// A bank's filters as a cylinder: scales in order of wavelength, and orientations that wrap round.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <vector>

#include "striate/log_gabor.hpp"

namespace striate::rgff {

class Lattice {
 public:
  explicit Lattice(const LogGaborBank& bank) : orientations_(bank.orientations) {
    std::vector<double> distinct = bank.wavelengths;
    std::sort(distinct.begin(), distinct.end());
    distinct.erase(std::unique(distinct.begin(), distinct.end()), distinct.end());
    for (const double wavelength : bank.wavelengths) {
      const auto place = std::lower_bound(distinct.begin(), distinct.end(), wavelength);
      rings_.push_back(static_cast<int>(place - distinct.begin()));
    }
  }

  // The filter's scale, counted from the finest.
  [[nodiscard]] int ring(int filter) const { return rings_[filter / orientations_]; }

  // Diagonal neighbours count, and so does the filter itself.
  [[nodiscard]] bool adjacent(int a, int b) const {
    const int turn = std::abs(a % orientations_ - b % orientations_);
    return std::min(turn, orientations_ - turn) <= 1 && std::abs(ring(a) - ring(b)) <= 1;
  }

 private:
  int orientations_;
  std::vector<int> rings_;
};

}  // namespace striate::rgff
