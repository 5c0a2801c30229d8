// The samples that can matter to an aperture, with their distances and weights.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "modes/aperture.hpp"
#include "modes/cloud.hpp"

namespace striate {

// A narrow aperture gives a few samples much weight, and very many a little. The light ones are
// thinned by Russian roulette: one in m survives, and counts m times. Weighted sums then stay
// unbiased however the aperture moves; only their noise grows, which `WeightSums::thinned` shows.
//
// In many dimensions a sample bends the aperture toward itself, and a survivor would do so m times
// over and run away with the weight. So each is measured as if it had counted once.
class Neighbourhood {
 public:
  // `piece_of` has the piece of each of the caller's rows, in rising order. No piece will have more
  // than `largest_share` of the weight.
  Neighbourhood(std::span<const std::int32_t> piece_of, double largest_share);

  // Starts empty.
  void attach(const Cloud& cloud);

  // Takes in those of the cloud's first `count` samples that were not offered before.
  void admit(Index count);

  // Takes back every thinned sample.
  void restore();

  // Finds each sample's squared distance from the aperture.
  void measure(const Aperture& aperture, const Execution& execution);

  // Sets w = exp(−sharpness (distance − nearest) / 2), times a factor for each piece that keeps its
  // share within the limit.
  WeightSums weigh(double sharpness);

  // Thins the samples lighter than `least` until the survivors weigh that, if enough would go to
  // repay the copying.
  void thin(float least);

  [[nodiscard]] const Moments& moments(const Aperture& aperture, const Execution& execution);

  // The weights by row of the caller's array, summing to 1.
  [[nodiscard]] std::vector<float> shares() const;

  // The distance within which this fraction of the first samples lie.
  [[nodiscard]] double quantile(double fraction) const;

  [[nodiscard]] Index admitted() const { return admitted_; }
  [[nodiscard]] double nearest() const { return nearest_; }
  // What those factors have taken off the log of the weights: −Σ share × log factor.
  [[nodiscard]] double penalty() const { return penalty_; }

 private:
  [[nodiscard]] bool limited() const { return largest_share_ < 1; }
  void find_nearest_of_pieces();
  void penalise_pieces(float rate);
  WeightSums weigh_at(float rate);
  void clear_panels();
  void resize_entries(Index kept);
  void append(const Cloud& cloud, Index first, Index end);
  [[nodiscard]] Index entries() const { return std::ssize(panels_) * kPanelWidth; }

  std::span<const std::int32_t> piece_of_;
  double largest_share_;
  double penalty_ = 0;
  List<float> piece_nearests_;

  const Cloud* cloud_ = nullptr;
  Index admitted_ = 0;
  Index count_ = 0;
  float nearest_ = 0;

  // For each panel: its samples, and how many of its entries are in use.
  std::vector<const float*> panels_;
  List<Index> used_;

  // Thinning copies from one of these, and from the cloud, to the other.
  Cloud survivors_[2];
  int spare_ = 0;

  // For each entry of those panels.
  List<Index> origins_;  // The entry in the cloud.
  List<float> multiplicities_;
  List<float> excess_;  // Its share of the last moments, beyond that of one sample.
  Buffer<float> distances_;
  Buffer<float> weights_;
  // Only if shares are limited: its piece, the least distance in that, and what is added to its
  // exponent. Weights start from each piece's own nearest sample, as one may be e¹⁰⁰ times denser.
  List<std::int32_t> pieces_;
  List<float> nearests_;
  List<float> penalties_;

  Buffer<Index> chosen_;
  Buffer<float> staged_;
  List<double> partial_sums_;
  Moments moments_;
};

}  // namespace striate
