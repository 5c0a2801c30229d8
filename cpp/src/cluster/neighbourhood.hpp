// The samples that can matter to an aperture, with their distances and weights.
#pragma once

#include <vector>

#include "cluster/aperture.hpp"
#include "cluster/cloud.hpp"

namespace striate {

// A narrow aperture gives nearly all its weight to a few percent of the samples, so the rest are
// pruned. Pruning is a guess about the next steps: `restore` lets a climb check it.
class Neighbourhood {
 public:
  // Starts empty.
  void attach(const Cloud& cloud);

  // Takes in those of the cloud's first `count` samples that were not offered before.
  void admit(Index count);

  // Takes back every pruned sample.
  void restore();

  // Finds each sample's squared distance from the aperture.
  void measure(const Aperture& aperture, const Execution& execution);

  // Sets w = exp(−sharpness (distance − nearest) / 2).
  WeightSums weigh(double sharpness);

  // Drops the samples of no weight, if they are enough to repay the copying.
  void prune(const WeightSums& sums);

  [[nodiscard]] const Moments& moments(const Aperture& aperture, const WeightSums& sums,
                                       const Execution& execution);

  // The weights by row of the caller's array, summing to 1.
  [[nodiscard]] std::vector<float> shares() const;

  // The distance within which this fraction of the first samples lie.
  [[nodiscard]] double quantile(double fraction) const;

  [[nodiscard]] Index admitted() const { return admitted_; }
  [[nodiscard]] double nearest() const { return nearest_; }
  [[nodiscard]] bool complete() const { return count_ == cloud_->count(); }

 private:
  void append(const Cloud& cloud, Index first, Index end);
  [[nodiscard]] Index slots() const { return std::ssize(panels_) * kPanelWidth; }

  const Cloud* cloud_ = nullptr;
  Index admitted_ = 0;
  Index count_ = 0;
  float nearest_ = 0;

  // For each panel: its samples, their rows, and how many of its slots are in use.
  std::vector<const float*> panels_;
  std::vector<const Index*> rows_;
  std::vector<Index> used_;

  // Pruning copies from one of these, and from the cloud, to the other.
  Cloud survivors_[2];
  int spare_ = 0;

  Buffer<float> distances_;
  Buffer<float> weights_;
  Buffer<float> staged_;
  std::vector<double> partial_sums_;
  Moments moments_;
};

}  // namespace striate
