#include "cluster/neighbourhood.hpp"

#include <algorithm>
#include <limits>

#include "runtime/parallel.hpp"

namespace striate {
namespace {

// Fractions of the typical weight Σw² / Σw. Lighter samples than `kHeavy` are left out of the
// moments. Those down to `kLight` stay at hand, as
// the aperture may turn toward them.
constexpr double kHeavy = 1e-4;
constexpr double kLight = 1e-6;

// Work is cut into at most this many parts, by its size alone, so that sums do not depend on the
// thread count. A part has at least this many multiplications, to repay waking a thread.
constexpr Index kMostParts = 16;
constexpr Index kLeastWork = 4'000'000;

constexpr Index kQuantileSamples = 1024;

float threshold(const WeightSums& sums, double fraction) {
  return static_cast<float>(fraction * sums.squared[0] / sums.linear[0]);
}

Index panels_per_part(Index panels, Index dims) {
  const Index work = kPanelWidth * (dims * dims / 2 + 64);
  const Index least = std::max(ceil_div(panels, kMostParts), kLeastWork / work + 1);
  return round_up(least, kStagedPanels);
}

}  // namespace

void Neighbourhood::attach(const Cloud& cloud) {
  cloud_ = &cloud;
  admitted_ = count_ = 0;
  panels_.clear();
  rows_.clear();
  used_.clear();
}

void Neighbourhood::append(const Cloud& cloud, Index first, Index end) {
  for (Index slot = first; slot < end; slot += kPanelWidth) {
    panels_.push_back(cloud.sample(slot));
    rows_.push_back(cloud.rows() + slot);
    used_.push_back(std::min(kPanelWidth, end - slot));
  }
  count_ += end - first;
}

void Neighbourhood::admit(Index count) {
  const Index end = std::min(panels_for(count) * kPanelWidth, cloud_->count());
  if (end <= admitted_) return;
  append(*cloud_, admitted_, end);
  admitted_ = end;
}

void Neighbourhood::restore() {
  attach(*cloud_);
  admit(cloud_->count());
}

void Neighbourhood::measure(const Aperture& aperture, const Execution& execution) {
  distances_.reserve(slots());
  weights_.reserve(slots());
  const Index panels = std::ssize(panels_);
  const Index part = panels_per_part(panels, cloud_->dims());
  parallel_for(ceil_div(panels, part), execution, [&](Index task, int) {
    for (Index p = task * part; p < std::min(panels, (task + 1) * part); ++p) {
      if (p % kStagedPanels == 0) checkpoint(execution);
      float* distances = distances_.data() + p * kPanelWidth;
      aperture.measure(panels_[p], distances);
      std::fill(distances + used_[p], distances + kPanelWidth,
                std::numeric_limits<float>::infinity());
    }
  });
  dispatch<ModeKernels>([&](auto k) { nearest_ = k.smallest(distances_.data(), slots()); });
}

WeightSums Neighbourhood::weigh(double sharpness) {
  const auto rate = static_cast<float>(sharpness / 2);
  return dispatch<ModeKernels>(
      [&](auto k) { return k.weigh(distances_.data(), slots(), nearest_, rate, weights_.data()); });
}

void Neighbourhood::prune(const WeightSums& sums) {
  const float limits[2] = {threshold(sums, kHeavy), threshold(sums, kLight)};
  Index above[2] = {};
  dispatch<ModeKernels>([&](auto k) {
    for (int i = 0; i < 2; ++i) above[i] = k.count_beyond(weights_.data(), slots(), limits[i]);
  });
  if (2 * above[1] > count_) return;

  // The heavy samples go first, so that `moments` can skip whole vectors of the others.
  const Index dims = cloud_->dims();
  Cloud& kept = survivors_[spare_];
  spare_ = 1 - spare_;
  kept.reset(above[1], dims);
  const Index kept_slots = panels_for(above[1]) * kPanelWidth;
  float* kept_weights = distances_.data();  // The distances have served.
  std::fill_n(kept_weights + kept_slots - kPanelWidth, kPanelWidth, 0.0F);
  Index next[2] = {0, above[0]};
  for (Index p = 0; p < std::ssize(panels_); ++p) {
    const float* weights = weights_.data() + p * kPanelWidth;
    Index lanes[kPanelWidth];
    Index count = 0;
    for (Index lane = 0; lane < kPanelWidth; ++lane) {
      lanes[count] = lane;
      count += weights[lane] > limits[1] ? 1 : 0;
    }
    for (Index i = 0; i < count; ++i) {
      const Index lane = lanes[i];
      const Index slot = next[weights[lane] > limits[0] ? 0 : 1]++;
      kept_weights[slot] = weights[lane];
      kept.rows()[slot] = rows_[p][lane];
      const float* from = panels_[p] + lane;
      float* to = kept.sample(slot);
      for (Index j = 0; j < dims * kPanelWidth; j += kPanelWidth) to[j] = from[j];
    }
  }
  std::swap(distances_, weights_);
  const Index admitted = admitted_;
  attach(*cloud_);
  admitted_ = admitted;
  append(kept, 0, kept.count());
}

const Moments& Neighbourhood::moments(const Aperture& aperture, const WeightSums& sums,
                                      const Execution& execution) {
  const Index dims = cloud_->dims();
  const Index side = round_up(dims + 1, kTileRows);
  const Index panels = std::ssize(panels_);
  const Index part = panels_per_part(panels, dims);
  const Index parts = ceil_div(panels, part);
  partial_sums_.assign(parts * side * side, 0);
  staged_.reserve(worker_count(execution) * side * kStagedStride);
  parallel_for(parts, execution, [&](Index task, int worker) {
    const Index end = std::min(panels, (task + 1) * part);
    for (Index p = task * part; p < end; p += kStagedPanels) {
      checkpoint(execution);
      dispatch<ModeKernels>([&](auto k) {
        k.moments(&panels_[p], std::min(kStagedPanels, end - p), dims,
                  weights_.data() + p * kPanelWidth, threshold(sums, kHeavy),
                  aperture.centre().data(), staged_.data() + worker * side * kStagedStride,
                  &partial_sums_[task * side * side]);
      });
    }
  });
  double* total = partial_sums_.data();
  for (Index task = 1; task < parts; ++task) {
    for (Index i = 0; i < side * side; ++i) total[i] += total[task * side * side + i];
  }
  const double share = 1 / total[dims * side + dims];
  moments_.shift.resize(dims);
  moments_.covariance.resize(dims * dims);
  for (Index i = 0; i < dims; ++i) {
    moments_.shift[i] = share * total[dims * side + i];
    for (Index j = 0; j <= i; ++j) {
      moments_.covariance[i * dims + j] = moments_.covariance[j * dims + i] =
          share * total[i * side + j] - moments_.shift[i] * moments_.shift[j];
    }
  }
  return moments_;
}

std::vector<float> Neighbourhood::shares() const {
  double total = 0;
  for (Index slot = 0; slot < slots(); ++slot) total += weights_.data()[slot];
  std::vector<float> shares(cloud_->count(), 0);
  for (Index p = 0; p < std::ssize(panels_); ++p) {
    for (Index lane = 0; lane < used_[p]; ++lane) {
      shares[rows_[p][lane]] = static_cast<float>(weights_.data()[p * kPanelWidth + lane] / total);
    }
  }
  return shares;
}

double Neighbourhood::quantile(double fraction) const {
  std::vector<float> first(distances_.data(),
                           distances_.data() + std::min(count_, kQuantileSamples));
  const auto rank = static_cast<Index>(fraction * static_cast<double>(first.size()));
  std::nth_element(first.begin(), first.begin() + rank, first.end());
  return first[rank];
}

}  // namespace striate
