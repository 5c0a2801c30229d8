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
      for (int turn = 0; turn < orientations_; ++turn) {
        places_.push_back({static_cast<int>(place - distinct.begin()), turn});
      }
    }
  }

  // Diagonal neighbours count, and so does the filter itself.
  [[nodiscard]] bool adjacent(int a, int b) const {
    const int turn = std::abs(places_[a].turn - places_[b].turn);
    return std::min(turn, orientations_ - turn) <= 1 &&
           std::abs(places_[a].ring - places_[b].ring) <= 1;
  }

 private:
  struct Place {
    int ring;  // its scale, counted from the finest
    int turn;
  };

  int orientations_;
  std::vector<Place> places_;
};

}  // namespace striate::rgff
