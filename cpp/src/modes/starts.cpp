#include "modes/starts.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <tuple>

namespace striate {
namespace {

// Candidates are samples that may become starts, and references are those among which their
// neighbours are sought. Both numbers are multiplied by the search's depth. A cluster with
// 1 / (20 depth) of the samples then holds a candidate 96 times in 100.
constexpr Index kReferences = 1024;
constexpr Index kCandidates = 64;
constexpr Index kNeighbours = 16;

// Many candidates are first cut to a shortlist, by a glance at this share of the references.
constexpr Index kGlance = 8;

// A search costs depth² × dimensions. These limits keep it within about one climb's time.
constexpr Index kCheapDepth = 4;
constexpr Index kCheapDimensions = 64;
constexpr Index kGreatestDepth = 16;

// A sample lies off its own peak: in many dimensions, its ball is √2 as wide as the peak's.
constexpr double kRivalRadius = 1.6;

// A valley's density is lower than at both ends by this factor: three standard errors of the
// estimate.
constexpr double kValleyDepth = 2.2;

Index scouting_depth(Index dims, int starts) {
  const Index cheap = std::clamp<Index>(kCheapDimensions / dims, 1, kCheapDepth);
  return std::clamp<Index>(cheap * starts / ModeOptions{}.starts, 1, kGreatestDepth);
}

}  // namespace

Scout::Scout(const Cloud& cloud, Index spanned, int starts)
    : cloud_(&cloud),
      spanned_(static_cast<double>(spanned)),
      depth_(scouting_depth(cloud.dims(), starts)),
      references_(std::min(cloud.count(), depth_ * kReferences)),
      neighbours_(std::min(kNeighbours, references_ / 4 + 1)),
      distances_(panels_for(references_) * kPanelWidth) {
  // More than this would be several for each cluster that is large enough to hold an aperture.
  const Index plenty = 8 + depth_ * cloud.count() / 64;
  candidates_.resize(std::min(depth_ * kCandidates, plenty));
  for (Index entry = 0; entry < std::ssize(candidates_); ++entry) {
    std::vector<float>& point = candidates_[entry].point;
    point.resize(cloud.dims());
    for (Index j = 0; j < cloud.dims(); ++j) point[j] = cloud.sample(entry)[j * kPanelWidth];
  }
  const auto rank = [&](Index references, Index neighbours) {
    for (Candidate& one : candidates_)
      one.sparseness = sparseness(one.point, references, neighbours);
    std::ranges::sort(candidates_, [](const Candidate& a, const Candidate& b) {
      return std::tie(a.sparseness, a.point) > std::tie(b.sparseness, b.point);
    });
  };
  const Index shortlist = std::max(2 * kCandidates / depth_, Index{2} * starts);
  if (shortlist < std::ssize(candidates_)) {
    rank(references_ / kGlance, kNeighbours / kGlance);
    candidates_.erase(candidates_.begin(), candidates_.end() - shortlist);
  }
  rank(references_, neighbours_);
}

double Scout::sparseness(const std::vector<float>& point) {
  return sparseness(point, references_, neighbours_);
}

double Scout::sparseness(const std::vector<float>& point, Index references, Index neighbours) {
  dispatch<ModeKernels>([&](auto k) {
    for (Index entry = 0; entry < references; entry += kPanelWidth) {
      k.plain_distances(cloud_->sample(entry), cloud_->dims(), point.data(), &distances_[entry]);
    }
  });
  // Samples on the point itself add to the count but cannot set the radius, or rounded data would
  // show a peak at every value. The k-th smallest of the lanes' minima is nearly the k-th smallest
  // of all, and far cheaper.
  constexpr float kFar = std::numeric_limits<float>::max();
  std::fill_n(distances_.begin() + references, round_up(references, kPanelWidth) - references,
              kFar);
  std::array<float, kPanelWidth> nearest{};
  nearest.fill(kFar);
  int repeats = 0;
  for (Index entry = 0; entry < references; entry += kPanelWidth) {
    for (Index lane = 0; lane < kPanelWidth; ++lane) {
      const float distance = distances_[entry + lane];
      repeats += distance == 0 ? 1 : 0;
      nearest[lane] = std::min(nearest[lane], distance == 0 ? kFar : distance);
    }
  }
  const auto kth = nearest.begin() + neighbours - 1;
  std::nth_element(nearest.begin(), kth, nearest.end());
  return std::log(*kth) / 2 - std::log1p(repeats / static_cast<double>(neighbours)) / spanned_;
}

bool Scout::valley_between(const Candidate& from, const Candidate& to) {
  const double floor = std::max(from.sparseness, to.sparseness) + std::log(kValleyDepth) / spanned_;
  std::vector<float> point(from.point.size());
  return std::ranges::any_of(std::initializer_list<float>{0.3F, 0.6F}, [&](float along) {
    for (Index j = 0; j < cloud_->dims(); ++j) {
      point[j] = from.point[j] + along * (to.point[j] - from.point[j]);
    }
    return sparseness(point) > floor;
  });
}

std::optional<Start> Scout::next(const std::vector<Peak>& peaks) {
  std::vector<Candidate> known;
  double best = std::numeric_limits<double>::infinity();
  for (const Peak& peak : peaks) {
    std::vector<float> point(peak.location.size());
    std::ranges::transform(peak.location, point.begin(),
                           [](double value) { return static_cast<float>(value); });
    known.push_back({point, sparseness(point)});
    best = std::min(best, known.back().sparseness);
  }
  const double clearly_denser = std::log(kValleyDepth) / spanned_;
  while (!candidates_.empty() && candidates_.back().sparseness < best + std::log(kRivalRadius)) {
    const Candidate candidate = std::move(candidates_.back());
    candidates_.pop_back();
    if (candidate.sparseness < best - clearly_denser ||
        std::ranges::all_of(known, [&](const auto& to) { return valley_between(candidate, to); })) {
      return Start{candidate.point,
                   static_cast<double>(neighbours_) / static_cast<double>(references_)};
    }
  }
  return std::nullopt;
}

}  // namespace striate
