// Filters on one source rise and fall together, and lie on one clump of the spectrum.
// docs/rgff-paper.md explains each cue, and how the weights were chosen.
#include "rgff/affinity.hpp"

#include <cmath>
#include <complex>
#include <limits>
#include <numbers>
#include <numeric>

#include "rgff/lattice.hpp"
#include "striate/minimax.hpp"

namespace striate::rgff {
namespace {

constexpr double kPerCongruence = 0.6;
constexpr double kPerOctave = 0.75;
constexpr double kPerUnlikeness = 2.3;
constexpr double kPerGap = 1.7;
constexpr double kLeastGap = 0.1;  // in distance, where independent filters are 1 apart
// In log power. A shallower valley counts only by comparison, and one twice as deep is a chasm.
constexpr double kDeepValley = 1.75;
// A filter's log power varies by chance by about this, times its wavelength over the image's side.
constexpr double kChance = 1.5;

// Values for each pair of active filters.
class Pairs {
 public:
  template <class Function>
  Pairs(Index count, const Function& function) : count_(count), values_(count * count) {
    for (Index i = 0; i < count; ++i) {
      for (Index j = 0; j <= i; ++j)
        values_[i * count + j] = values_[j * count + i] = function(i, j);
    }
  }

  double operator()(Index i, Index j) const { return values_[i * count_ + j]; }
  [[nodiscard]] const std::vector<double>& values() const { return values_; }

  [[nodiscard]] Pairs minimax(const Execution& execution) const {
    Pairs costs = *this;
    const Shape shape{count_, count_};
    minimax_distances({values_.data(), shape}, {costs.values_.data(), shape}, execution);
    return costs;
  }

  // Less what is usual for either filter, as modularity does: the weighted row means become 0.
  [[nodiscard]] Pairs centred(std::span<const double> shares) const {
    std::vector<double> means(count_);
    for (Index i = 0; i < count_; ++i) means[i] = weighted(shares, &values_[i * count_]);
    const double overall = weighted(shares, means.data());
    return {count_,
            [&](Index i, Index j) { return (*this)(i, j) - means[i] - means[j] + overall; }};
  }

  static double weighted(std::span<const double> shares, const double* values) {
    return std::inner_product(shares.begin(), shares.end(), values, 0.0);
  }

 private:
  Index count_;
  std::vector<double> values_;
};

// The part of a filter's power that stands above the weaker half of the orientations at its scale.
double directedness(const Activity& activity, int filter) {
  const int orientations = activity.bank.orientations;
  std::vector<double> ring(orientations);
  for (int o = 0; o < orientations; ++o) {
    ring[o] = activity.filters[filter - filter % orientations + o].power;
  }
  std::sort(ring.begin(), ring.end());
  const int weaker = (orientations + 1) / 2;
  const double chance = kChance * activity.bank.wavelengths[filter / orientations] /
                        std::sqrt(static_cast<double>(activity.shape.size()));
  const double ground = std::accumulate(ring.begin(), ring.begin() + weaker, 0.0) / weaker *
                        std::exp(std::min(chance, 10.0));
  const double power = activity.filters[filter].power;
  return power > ground ? 1 - ground / power : 0;
}

// Whether two filters correlate with the same others. That is steadier than their own correlation.
Pairs shared_company(View<const double> distances, std::span<const double> shares) {
  const Index count = distances.rows;
  std::vector<double> rows(count * count);  // of correlations, weighted and of unit length
  std::vector<double> roots(count);
  std::ranges::transform(shares, roots.begin(), [](double share) { return std::sqrt(share); });
  for (Index i = 0; i < count; ++i) {
    double* row = &rows[i * count];
    for (Index k = 0; k < count; ++k) row[k] = roots[k] * (1 - distances(i, k));
    const double gain = 1 / std::sqrt(std::transform_reduce(row, row + count, row, 0.0));
    for (Index k = 0; k < count; ++k) row[k] *= gain;
  }
  return {count, [&](Index i, Index j) {
            const double* row = &rows[i * count];
            return std::transform_reduce(row, row + count, &rows[j * count], 0.0);
          }};
}

}  // namespace

std::vector<double> affinities(const Activity& activity, const FilterDistances& distances,
                               std::span<const double> shares, const Execution& execution) {
  const LogGaborBank& bank = activity.bank;
  const Lattice lattice(bank);
  const Index count = std::ssize(shares);
  const Pairs neighbouring(count, [&](Index i, Index j) {
    return lattice.adjacent(distances.filters[i], distances.filters[j]) ? 1 : 0;
  });
  const auto adjacent = [&](Index i, Index j) { return neighbouring(i, j) != 0; };
  std::vector<double> depth(count);
  std::vector<double> octave(count);
  std::vector<double> directed(count);
  std::vector<std::complex<double>> direction(count);
  for (Index i = 0; i < count; ++i) {
    const int filter = distances.filters[i];
    depth[i] = std::max(0.0, -std::log(shares[i]));
    octave[i] = std::log2(bank.wavelengths[filter / bank.orientations]);
    directed[i] = directedness(activity, filter);
    direction[i] = std::polar(directed[i], 2 * std::numbers::pi * filter / bank.orientations);
  }

  // The paper's continuity. A leap across the spectrum costs as much as independence.
  const Pairs path = Pairs(count, [&](Index i, Index j) {
                       return distances.view()(i, j) + (adjacent(i, j) ? 0 : 1);
                     }).minimax(execution);
  std::vector<double> usual(count);  // the mean cost to a neighbour
  for (Index i = 0; i < count; ++i) {
    int neighbours = 0;
    for (Index j = 0; j < count; ++j) {
      if (j != i && adjacent(i, j)) usual[i] += (path(i, j) - usual[i]) / ++neighbours;
    }
  }
  const Pairs company = shared_company(distances.view(), shares);

  // How far the power must dip below the weaker filter's, on the best way to the other.
  const Pairs pass = Pairs(count, [&](Index i, Index j) {
                       if (i == j) return 0.0;
                       return adjacent(i, j) ? std::max(depth[i], depth[j])
                                             : std::numeric_limits<double>::infinity();
                     }).minimax(execution);
  const auto valley = [&](Index i, Index j, double beyond) {
    return std::clamp(pass(i, j) - std::max(depth[i], depth[j]) - beyond, 0.0, kDeepValley);
  };

  const Pairs apart = Pairs(count, [&](Index i, Index j) {
                        return valley(i, j, 0) + kPerOctave * std::abs(octave[i] - octave[j]) +
                               std::sqrt(std::norm(direction[i] - direction[j]));
                      }).centred(shares);
  const double cohesion = 1 + Pairs::weighted(shares, directed.data());
  const auto affinity = [&](Index i, Index j) {
    const double gap = std::max(0.0, path(i, j) - std::max(usual[i], usual[j]) - kLeastGap);
    const double unlikeness = std::abs(directed[i] - directed[j]) + valley(i, j, kDeepValley);
    return cohesion + kPerCongruence * (company(i, j) - path(i, j)) - kPerGap * gap -
           kPerUnlikeness * unlikeness - apart(i, j);
  };
  return Pairs(count, affinity).values();
}

}  // namespace striate::rgff
