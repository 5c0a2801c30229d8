// Where else a climb should start.
#pragma once

#include <optional>
#include <vector>

#include "modes/climb.hpp"

namespace striate {

// Scouts a subsample for dense places, by the distance to the k-th nearest neighbour. That costs
// far less than a climb, so densities with one peak pay for one climb only.
class Scout {
 public:
  // It looks harder when more `starts` are allowed, and in few dimensions, where looking is cheap.
  Scout(const Cloud& cloud, Index spanned, int starts);

  // The densest untried sample that rivals the best peak and lies across a valley from every peak.
  [[nodiscard]] std::optional<Start> next(const std::vector<Peak>& peaks);

 private:
  struct Candidate {
    std::vector<float> point;
    double sparseness;
  };

  // The log of the radius of a ball that holds k samples.
  double sparseness(const std::vector<float>& point);
  double sparseness(const std::vector<float>& point, Index references, Index neighbours);
  bool valley_between(const Candidate& from, const Candidate& to);

  const Cloud* cloud_;
  double spanned_;
  Index depth_;
  Index references_;
  Index neighbours_;
  std::vector<Candidate> candidates_;  // Densest last.
  std::vector<float> distances_;
};

}  // namespace striate
