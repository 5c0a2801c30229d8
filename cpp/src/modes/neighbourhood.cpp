#include "modes/neighbourhood.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

#include "runtime/parallel.hpp"
#include "runtime/random.hpp"

namespace striate {
namespace {

// Work is cut into at most this many parts, by its size alone, so that sums do not depend on the
// thread count. A part has at least this many multiplications, to repay waking a thread.
constexpr Index kMostParts = 16;
constexpr Index kLeastWork = 4'000'000;

constexpr double kWorthThinning = 0.6;

constexpr Index kQuantileSamples = 1024;

// Each sample has one number in [0, 1) for good, so that like weights leave like survivors.
float lot(Index slot) { return static_cast<float>(Random(0, slot).uniform()); }

Index panels_per_part(Index panels, Index dims) {
  const Index work = kPanelWidth * (dims * dims / 2 + 64);
  const Index least = std::max(ceil_div(panels, kMostParts), kLeastWork / work + 1);
  return round_up(least, kStagedPanels);
}

}  // namespace

void Neighbourhood::attach(const Cloud& cloud) {
  cloud_ = &cloud;
  admitted_ = 0;
  clear_panels();
  resize_slots(0);
}

void Neighbourhood::clear_panels() {
  count_ = 0;
  panels_.clear();
  used_.clear();
}

// Keeps the first slots, and makes the rest stand for one sample each.
void Neighbourhood::resize_slots(Index kept) {
  multiplicities_.resize(kept);
  multiplicities_.resize(slots(), 1);
  excess_.resize(kept);
  excess_.resize(slots(), 0);
  origins_.resize(slots());
}

void Neighbourhood::append(const Cloud& cloud, Index first, Index end) {
  for (Index slot = first; slot < end; slot += kPanelWidth) {
    panels_.push_back(cloud.sample(slot));
    used_.push_back(std::min(kPanelWidth, end - slot));
  }
  count_ += end - first;
}

void Neighbourhood::admit(Index count) {
  const Index end = std::min(panels_for(count) * kPanelWidth, cloud_->count());
  if (end <= admitted_) return;
  const Index first = slots();
  append(*cloud_, admitted_, end);
  resize_slots(first);
  std::iota(origins_.begin() + first, origins_.end(), admitted_);
  admitted_ = end;
}

void Neighbourhood::restore() {
  std::vector<std::pair<Index, float>> survivors;
  for (Index slot = 0; slot < slots(); ++slot) {
    if (excess_[slot] > 0) survivors.emplace_back(origins_[slot], excess_[slot]);
  }
  attach(*cloud_);
  admit(cloud_->count());
  for (const auto& [slot, excess] : survivors) excess_[slot] = excess;
}

void Neighbourhood::measure(const Aperture& aperture, const Execution& execution) {
  distances_.reserve(slots());
  weights_.reserve(slots());
  const Index panels = std::ssize(panels_);
  const Index part = panels_per_part(panels, cloud_->dims());
  for_runs(panels, part, execution, [&](Index first, Index last, int) {
    for (Index p = first; p < last; ++p) {
      if (p % kStagedPanels == 0) checkpoint(execution);
      float* distances = distances_.data() + p * kPanelWidth;
      aperture.measure(panels_[p], distances);
      dispatch<ModeKernels>([&](auto k) {
        k.discount(&excess_[p * kPanelWidth], static_cast<float>(aperture.leverage()), distances);
      });
      std::fill(distances + used_[p], distances + kPanelWidth,
                std::numeric_limits<float>::infinity());
    }
  });
  dispatch<ModeKernels>([&](auto k) { nearest_ = k.smallest(distances_.data(), slots()); });
}

WeightSums Neighbourhood::weigh(double sharpness) {
  const auto rate = static_cast<float>(sharpness / 2);
  return dispatch<ModeKernels>([&](auto k) {
    return k.weigh(distances_.data(), multiplicities_.data(), slots(), nearest_, rate,
                   weights_.data());
  });
}

void Neighbourhood::thin(float least) {
  const double expected = dispatch<ModeKernels>(
      [&](auto k) { return k.capped_sum(weights_.data(), slots(), least) / least; });
  if (expected > kWorthThinning * static_cast<double>(count_)) return;

  // Given that a sample has survived so far, lot × multiplicity is again uniform.
  chosen_.reserve(slots());
  Index count = 0;
  for (Index p = 0; p < std::ssize(panels_); ++p) {
    for (Index lane = 0, slot = p * kPanelWidth; lane < used_[p]; ++lane, ++slot) {
      chosen_[count] = slot;
      count += lot(origins_[slot]) * multiplicities_[slot] * least < weights_[slot] ? 1 : 0;
    }
  }

  const Index dims = cloud_->dims();
  Cloud& kept = survivors_[spare_];
  spare_ = 1 - spare_;
  kept.reset(count, dims);
  for (Index i = 0; i < count; ++i) {  // In place, since chosen_[i] ≥ i.
    const Index slot = chosen_[i];
    const float weight = std::max(weights_[slot], least);
    multiplicities_[i] = multiplicities_[slot] * (weight / weights_[slot]);
    weights_[i] = weight;
    origins_[i] = origins_[slot];
    const float* from = panels_[slot / kPanelWidth] + slot % kPanelWidth;
    float* to = kept.sample(i);
    for (Index j = 0; j < dims * kPanelWidth; j += kPanelWidth) to[j] = from[j];
  }
  clear_panels();
  append(kept, 0, count);
  resize_slots(count);
  std::fill(weights_.data() + count, weights_.data() + slots(), 0.0F);
}

const Moments& Neighbourhood::moments(const Aperture& aperture, const Execution& execution) {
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
                  weights_.data() + p * kPanelWidth, aperture.centre().data(),
                  staged_.data() + worker * side * kStagedStride,
                  &partial_sums_[task * side * side]);
      });
    }
  });
  double* total = partial_sums_.data();
  for (Index task = 1; task < parts; ++task) {
    for (Index i = 0; i < side * side; ++i) total[i] += total[task * side * side + i];
  }
  const double share = 1 / total[dims * side + dims];
  const auto unit = static_cast<float>(share);
  for (Index slot = 0; slot < slots(); ++slot) {
    excess_[slot] = unit * (weights_[slot] - weights_[slot] / multiplicities_[slot]);
  }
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
      shares[cloud_->rows()[origins_[p * kPanelWidth + lane]]] =
          static_cast<float>(weights_.data()[p * kPanelWidth + lane] / total);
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
