#include "target/sources.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>

#include "runtime/parallel.hpp"

namespace striate::target {
namespace {

constexpr float kNoSource = std::numeric_limits<float>::quiet_NaN();
constexpr Index kMostCorners = 2048;
constexpr Index kFewestCandidates = 16;
constexpr Index kBorderSamples = 512;
// Among many candidates, a glance at every fourth sample leaves a shortlist for a closer look.
constexpr Index kGlance = 4;
constexpr Index kShortlist = 16;
constexpr Index kMostRefined = 8;

// About `most` of the region's pixels that have this value, and at least one if there is any.
// Golden-ratio jitter spreads them evenly without locking on to a period of the picture.
template <class T>
List<Point> even_sample(const Plane<T>& plane, const Region& region, T value, Index most) {
  constexpr std::uint32_t kGolden = 0x9E3779B9;
  const Index columns = region.shape.columns;
  Index count = 0;
  for (Index y = region.top; y < bottom(region); ++y) {
    count += std::count(&plane(y, region.left), &plane(y, region.left) + columns, value);
  }
  List<Point> points;
  for (; count > 0 && points.empty(); most *= 2) {
    const double stride = std::max(static_cast<double>(count) / static_cast<double>(most), 1.0);
    std::uint32_t jitter = 0;
    for (Index step = 0;; ++step, jitter += kGolden) {
      const auto at = static_cast<Index>(stride * (static_cast<double>(step) + jitter * 0x1p-32));
      if (at >= region.shape.size()) break;
      const Point point{region.top + at / columns, region.left + at % columns};
      if (plane(point.row, point.column) == value) points.push_back(point);
    }
  }
  return points;
}

struct Moments {
  void add(double value) {
    count += 1;
    sum += value;
    squares += value * value;
  }
  [[nodiscard]] double mean() const { return sum / std::max(count, 1.0); }
  [[nodiscard]] double variance() const {
    return std::max(squares / std::max(count, 1.0) - mean() * mean(), 0.0);
  }

  double count = 0;
  double sum = 0;
  double squares = 0;
};

}  // namespace

struct Sources::Candidate {
  Point corner;
  double misfit = 0;

  bool operator<(const Candidate& other) const {
    return std::tie(misfit, corner.row, corner.column) <
           std::tie(other.misfit, other.corner.row, other.corner.column);
  }
};

// The pixels of the canvas at which candidates for one piece are judged.
struct Sources::Probe {
  const Canvas& canvas;
  Region piece;
  List<Point> border;
  List<Point> inside;
};

Sources::Sources(const Image& image, const Survey& levels, const Marks& usable, Shape hole,
                 const Execution& execution)
    : channels_(image.colour ? 3 : 1),
      shape_(image.shape),
      margin_(border_width(hole)),
      values_({shape_.rows + 2 * margin_, channels_ * (shape_.columns + 2 * margin_)}, kNoSource),
      usable_before_({shape_.rows + 1, shape_.columns + 1}),
      corners_(even_sample(usable, {0, 0, shape_}, std::uint8_t{1},
                           std::clamp(6 * hole.size(), 8 * kFewestCandidates, kMostCorners))) {
  for (Index y = 0; y < shape_.rows; ++y) {
    checkpoint(execution);
    float* row = &values_(y + margin_, margin_ * channels_);
    read_channels(image, y, levels, row);
    std::int32_t in_row = 0;
    for (Index x = 0; x < shape_.columns; ++x) {
      if (usable(y, x) == 0) std::fill_n(row + x * channels_, channels_, kNoSource);
      in_row += usable(y, x);
      usable_before_(y + 1, x + 1) = usable_before_(y, x + 1) + in_row;
    }
  }
}

bool Sources::all_usable(Point corner, Shape piece) const {
  const Region to{corner.row, corner.column, piece};
  if (to.top < 0 || to.left < 0 || bottom(to) > shape_.rows || right(to) > shape_.columns) {
    return false;
  }
  const auto above = [&](Index y) {
    return usable_before_(y, right(to)) - usable_before_(y, to.left);
  };
  return above(bottom(to)) - above(to.top) == piece.size();
}

// How badly the clone at `corner` would fit, judged on every `step`th sample. A plain squared
// difference favours the blandest place, which shows as a smooth patch. So the mismatch of the two
// borders counts relative to their contrasts, and the clone's inside must have the brightness and
// contrast of the hole's border.
double Sources::misfit(const Probe& probe, Point corner, Index step) const {
  const auto cloned = [&](Point at) {
    return pixel(corner.row + at.row - probe.piece.top,
                 corner.column + at.column - probe.piece.left);
  };
  double mismatch = 0;
  double hole_contrast = 1e-12;
  double clone_contrast = 0;
  double unlikeness = 0;
  double unseen = 0;  // the share of the clone's border that is not usable
  for (int c = 0; c < channels_; ++c) {
    Moments hole_border;
    Moments clone_border;
    Moments gap;
    Moments clone;
    for (Index i = 0; i < std::ssize(probe.border); i += step) {
      const float there = cloned(probe.border[i])[c];
      if (std::isnan(there)) continue;
      const float here = probe.canvas(probe.border[i].row, probe.border[i].column)[c];
      hole_border.add(here);
      clone_border.add(there);
      gap.add(here - there);
    }
    for (Index i = 0; i < std::ssize(probe.inside); i += step)
      clone.add(cloned(probe.inside[i])[c]);
    mismatch += gap.variance();
    hole_contrast += hole_border.variance();
    clone_contrast += clone_border.variance();
    // Shading removes a difference between the borders' means, so that counts for little.
    unlikeness += std::pow(std::sqrt(clone.variance()) - std::sqrt(hole_border.variance()), 2) +
                  std::pow(clone.mean() - clone_border.mean(), 2) + std::pow(gap.mean() / 2, 2);
    if (!probe.border.empty()) unseen = 1 - gap.count / ceil_div(std::ssize(probe.border), step);
  }
  return mismatch / (hole_contrast + clone_contrast) + unlikeness / hole_contrast + 2 * unseen;
}

// Moves a candidate in ever smaller steps while that helps. This brings stripes into register.
Sources::Candidate Sources::slide(Candidate best, const Probe& probe, Shape piece) const {
  for (Index step = 1 + longer(piece) / 16; step > 0;) {
    const Point from = best.corner;
    for (const Point move : {Point{step, 0}, {-step, 0}, {0, step}, {0, -step}}) {
      const Point to{from.row + move.row, from.column + move.column};
      if (!all_usable(to, piece)) continue;
      if (const double cost = misfit(probe, to, 1); cost < best.misfit) best = {to, cost};
    }
    if (best.corner == from) step /= 2;
  }
  return best;
}

std::optional<Point> Sources::best_clone(const Canvas& canvas, const Region& piece,
                                         const Execution& execution) const {
  List<Candidate> candidates;
  for (const Point corner : corners_) {
    if (all_usable(corner, piece.shape)) candidates.push_back({corner});
  }
  const Index found = std::ssize(candidates);
  if (found < kFewestCandidates && piece.shape.size() > 1) return std::nullopt;

  // Small pieces are many and matter little, so they try few places.
  const Index tried = std::min(found, 1 + 2 * piece.shape.size());
  for (Index i = 0; i < tried; ++i) candidates[i] = candidates[i * found / tried];
  candidates.resize(tried);

  const Region frame = with_border(piece, canvas.states.shape());
  const Probe probe{canvas, piece,
                    even_sample(canvas.states, frame, State::settled, kBorderSamples),
                    even_sample(canvas.states, piece, State::hole, kBorderSamples / 2)};
  const auto keep_best = [&](Index count, Index step) {
    for_runs(std::ssize(candidates), 64, execution, [&](Index first, Index last, int) {
      for (Index i = first; i < last; ++i) {
        candidates[i].misfit = misfit(probe, candidates[i].corner, step);
      }
    });
    std::nth_element(candidates.begin(), candidates.begin() + count - 1, candidates.end());
    candidates.resize(count);
  };
  if (tried > 2 * kShortlist) keep_best(std::max(kShortlist, tried / 8), kGlance);
  keep_best(std::min(1 + tried / 32, kMostRefined), 1);
  for (Candidate& candidate : candidates) candidate = slide(candidate, probe, piece.shape);
  return std::min_element(candidates.begin(), candidates.end())->corner;
}

}  // namespace striate::target
