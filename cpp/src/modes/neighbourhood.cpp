#include "modes/neighbourhood.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "modes/shares.hpp"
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

// A sample's random number in [0, 1). It never changes, so that the same samples survive thinning
// from one step to the next, and the climb can settle.
float lot(Index entry) { return static_cast<float>(Random(0, entry).uniform()); }

Index panels_per_part(Index panels, Index dims) {
  const Index work = kPanelWidth * (dims * dims / 2 + 64);
  const Index least = std::max(ceil_div(panels, kMostParts), kLeastWork / work + 1);
  return round_up(least, kStagedPanels);
}

}  // namespace

Neighbourhood::Neighbourhood(std::span<const std::int32_t> piece_of, double largest_share)
    : piece_of_(piece_of), largest_share_(largest_share), piece_nearests_(piece_of.back() + 1) {}

void Neighbourhood::attach(const Cloud& cloud) {
  cloud_ = &cloud;
  admitted_ = 0;
  clear_panels();
  resize_entries(0);
}

void Neighbourhood::clear_panels() {
  count_ = 0;
  panels_.clear();
  used_.clear();
}

// Keeps the first entries, and makes the rest stand for one sample each.
void Neighbourhood::resize_entries(Index kept) {
  multiplicities_.resize(kept);
  multiplicities_.resize(entries(), 1);
  excess_.resize(kept);
  excess_.resize(entries(), 0);
  origins_.resize(entries());
}

void Neighbourhood::append(const Cloud& cloud, Index first, Index end) {
  for (Index entry = first; entry < end; entry += kPanelWidth) {
    panels_.push_back(cloud.sample(entry));
    used_.push_back(std::min(kPanelWidth, end - entry));
  }
  count_ += end - first;
}

void Neighbourhood::admit(Index count) {
  const Index end = std::min(panels_for(count) * kPanelWidth, cloud_->count());
  if (end <= admitted_) return;
  const Index first = entries();
  append(*cloud_, admitted_, end);
  resize_entries(first);
  std::iota(origins_.begin() + first, origins_.end(), admitted_);
  admitted_ = end;
}

void Neighbourhood::restore() {
  std::vector<std::pair<Index, float>> survivors;
  for (Index entry = 0; entry < entries(); ++entry) {
    if (excess_[entry] > 0) survivors.emplace_back(origins_[entry], excess_[entry]);
  }
  attach(*cloud_);
  admit(cloud_->count());
  for (const auto& [entry, excess] : survivors) excess_[entry] = excess;
}

void Neighbourhood::measure(const Aperture& aperture, const Execution& execution) {
  distances_.reserve(entries());
  weights_.reserve(entries());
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
  dispatch<ModeKernels>([&](auto k) { nearest_ = k.smallest(distances_.data(), entries()); });
  if (limited()) find_nearest_of_pieces();
}

void Neighbourhood::find_nearest_of_pieces() {
  pieces_.assign(entries(), 0);
  std::ranges::fill(piece_nearests_, std::numeric_limits<float>::max());
  for (Index p = 0; p < std::ssize(panels_); ++p) {
    for (Index entry = p * kPanelWidth, end = entry + used_[p]; entry < end; ++entry) {
      const std::int32_t piece = pieces_[entry] = piece_of_[cloud_->rows()[origins_[entry]]];
      piece_nearests_[piece] = std::min(piece_nearests_[piece], distances_[entry]);
    }
  }
  nearests_.resize(entries());
  for (Index entry = 0; entry < entries(); ++entry) {
    nearests_[entry] = piece_nearests_[pieces_[entry]];
  }
}

// Weighs each piece on its own, and then sets the penalties that give each its limited share.
void Neighbourhood::penalise_pieces(float rate) {
  penalties_.assign(entries(), 0);
  weigh_at(rate);
  const Index count = std::ssize(piece_nearests_);
  List<double> own_weights(count, 0);
  for (Index p = 0; p < std::ssize(panels_); ++p) {
    for (Index entry = p * kPanelWidth, end = entry + used_[p]; entry < end; ++entry) {
      own_weights[pieces_[entry]] += weights_[entry];
    }
  }
  const auto handicap = [&](Index i) { return double{rate} * (piece_nearests_[i] - nearest_); };
  List<double> logs(count);
  List<double> shares(count);
  for (Index i = 0; i < count; ++i) logs[i] = std::log(own_weights[i]) - handicap(i);
  limit_shares(logs, largest_share_, shares);

  // The least penalty is made 0, which keeps the weights within float32.
  constexpr double kWeightless = 1e3;
  for (Index i = 0; i < count; ++i) {
    logs[i] = shares[i] > 0 ? std::log(own_weights[i]) - std::log(shares[i]) : kWeightless;
  }
  const double least = std::ranges::min(logs);
  penalty_ = 0;
  for (Index i = 0; i < count; ++i) penalty_ += shares[i] * (logs[i] - least - handicap(i));
  for (Index entry = 0; entry < entries(); ++entry) {
    penalties_[entry] = static_cast<float>(logs[pieces_[entry]] - least);
  }
}

WeightSums Neighbourhood::weigh_at(float rate) {
  const PieceOffsets offsets{limited() ? nearests_.data() : nullptr, penalties_.data()};
  return dispatch<ModeKernels>([&](auto k) {
    return k.weigh(distances_.data(), multiplicities_.data(), offsets, entries(), nearest_, rate,
                   weights_.data());
  });
}

WeightSums Neighbourhood::weigh(double sharpness) {
  const auto rate = static_cast<float>(sharpness / 2);
  if (limited()) penalise_pieces(rate);
  return weigh_at(rate);
}

void Neighbourhood::thin(float least) {
  const double expected = dispatch<ModeKernels>(
      [&](auto k) { return k.capped_sum(weights_.data(), entries(), least) / least; });
  if (expected > kWorthThinning * static_cast<double>(count_)) return;

  // A sample survives with probability weight / least. One that has survived so far has a lot under
  // 1 / multiplicity, so lot × multiplicity is again uniform in [0, 1).
  chosen_.reserve(entries());
  Index count = 0;
  for (Index p = 0; p < std::ssize(panels_); ++p) {
    for (Index lane = 0, entry = p * kPanelWidth; lane < used_[p]; ++lane, ++entry) {
      chosen_[count] = entry;
      count += lot(origins_[entry]) * multiplicities_[entry] * least < weights_[entry] ? 1 : 0;
    }
  }

  const Index dims = cloud_->dims();
  Cloud& kept = survivors_[spare_];
  spare_ = 1 - spare_;
  kept.reset(count, dims);
  for (Index i = 0; i < count; ++i) {  // In place, since chosen_[i] ≥ i.
    const Index entry = chosen_[i];
    const float weight = std::max(weights_[entry], least);
    multiplicities_[i] = multiplicities_[entry] * (weight / weights_[entry]);
    weights_[i] = weight;
    origins_[i] = origins_[entry];
    const float* from = panels_[entry / kPanelWidth] + entry % kPanelWidth;
    float* to = kept.sample(i);
    for (Index j = 0; j < dims * kPanelWidth; j += kPanelWidth) to[j] = from[j];
  }
  clear_panels();
  append(kept, 0, count);
  resize_entries(count);
  std::fill(weights_.data() + count, weights_.data() + entries(), 0.0F);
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
  for (Index entry = 0; entry < entries(); ++entry) {
    excess_[entry] = unit * (weights_[entry] - weights_[entry] / multiplicities_[entry]);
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
  for (Index entry = 0; entry < entries(); ++entry) total += weights_.data()[entry];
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
