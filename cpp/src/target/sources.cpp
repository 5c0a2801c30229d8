#include "target/sources.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <limits>
#include <span>
#include <tuple>

#include "runtime/parallel.hpp"

namespace striate::target {
namespace {

constexpr float kNoSource = std::numeric_limits<float>::quiet_NaN();
constexpr Index kCorners = 2048;
constexpr Index kFewestChoices = 16;
constexpr Index kSamples = 512;
// Among many choices, a glance at every few samples leaves a shortlist for a closer look.
constexpr Index kGlance = 4;
constexpr Index kShortlist = 16;
constexpr Index kRefined = 8;

// Calls use(y, x) for about `most` of the region's `count` wanted pixels, and for at least one if
// there is any. Golden-ratio steps spread them evenly without locking on to a period of the
// picture.
template <class Wanted, class Use>
void for_spread(const Region& region, Index count, Index most, const Wanted& wanted,
                const Use& use) {
  constexpr std::uint32_t kGolden = 0x9E3779B9;
  Index used = count > 0 ? 0 : 1;
  for (; used == 0; most *= 2) {
    const double stride = std::max(static_cast<double>(count) / static_cast<double>(most), 1.0);
    std::uint32_t jitter = 0;
    for (Index step = 0, row = 0;; ++step, jitter += kGolden) {
      const auto at = static_cast<Index>(stride * (static_cast<double>(step) + jitter * 0x1p-32));
      if (at >= region.shape.size()) break;
      while (at >= (row + 1) * region.shape.columns) ++row;
      const Index y = region.top + row;
      const Index x = region.left + at - row * region.shape.columns;
      if (!wanted(y, x)) continue;
      use(y, x);
      ++used;
    }
  }
}

// The same for the pixels that are in one state.
template <class Use>
void for_spread(const Plane<State>& states, const Region& region, State state, Index most,
                const Use& use) {
  Index count = 0;
  for (Index y = region.top; y < bottom(region); ++y) {
    const State* row = &states(y, region.left);
    count += std::count(row, row + region.shape.columns, state);
  }
  for_spread(region, count, most, [&](Index y, Index x) { return states(y, x) == state; }, use);
}

constexpr auto kCheaper = [](const Choice& a, const Choice& b) {
  return std::tie(a.cost, a.origin) < std::tie(b.cost, b.origin);
};

// Keeps the `count` cheapest choices, judged on every `step`th sample.
void keep_best(List<Choice>& choices, Index count, const Probe& probe, Index step,
               const Execution& execution) {
  for_runs(std::ssize(choices), 64 * step, execution, [&](Index first, Index last, int) {
    dispatch<CloneKernels>([&](auto k) { k.misfit(probe, step, &choices[first], last - first); });
  });
  std::nth_element(choices.begin(), choices.begin() + count - 1, choices.end(), kCheaper);
  choices.resize(count);
}

}  // namespace

// Owns what a Probe points to.
class Sources::Samples {
 public:
  Samples(const Sources& sources, const Canvas& canvas, const Region& piece) {
    const auto offset = [&](Index y, Index x) {
      return sources.offset(y - piece.top, x - piece.left);
    };
    border_.reserve(2 * kSamples);
    values_.reserve(2 * kSamples * kQuad);
    inside_.reserve(kSamples);
    double sums[kQuad] = {};
    const Region frame = with_border(piece, canvas.states.shape());
    for_spread(canvas.states, frame, State::settled, kSamples, [&](Index y, Index x) {
      border_.push_back(offset(y, x));
      for (int c = 0; c < kQuad; ++c) {
        values_.push_back(c < canvas.channels ? canvas(y, x)[c] : 0);
        sums[c] += values_.back();
      }
    });
    for_spread(canvas.states, piece, State::hole, kSamples / 2,
               [&](Index y, Index x) { inside_.push_back(offset(y, x)); });

    const Index count = std::ssize(border_);
    probe = {canvas.channels,    {}, border_.data(), values_.data(), count, inside_.data(),
             std::ssize(inside_)};
    for (int c = 0; c < kQuad && count > 0; ++c)
      probe.level[c] = static_cast<float>(sums[c] / count);
    for (Index i = 0; i < count * kQuad; ++i) values_[i] -= probe.level[i % kQuad];
  }

  Probe probe{};

 private:
  List<Index> border_;
  List<float> values_;
  List<Index> inside_;
};

Sources::Sources(const Image& image, const Survey& levels, const Marks& usable, Shape hole,
                 const Execution& execution)
    : channels_(image.colour ? 3 : 1),
      shape_(image.shape),
      margin_(border_width(hole)),
      values_({shape_.rows + 2 * margin_, channels_ * (shape_.columns + 2 * margin_ + kQuad)},
              kNoSource),
      sources_before_({shape_.rows + 1, shape_.columns + 1}) {
  const Index columns = shape_.columns;
  for_rows(shape_, execution, [&](Index y, int) {
    float* row = &values_[offset(y + margin_, margin_)];
    read_channels(image, y, levels, row);
    const std::uint8_t* marks = &usable(y, 0);
    std::int32_t* before = &sources_before_(y + 1, 1);
    std::int32_t count = 0;
    for (Index x = 0; x < columns; ++x) before[x] = count += marks[x];
    for (Index x = 0; x < columns && count < columns; ++x) {
      if (marks[x] == 0) std::fill_n(row + x * channels_, channels_, kNoSource);
    }
  });
  for (Index y = 1; y < shape_.rows; ++y) {
    std::int32_t* row = &sources_before_(y + 1, 1);
    std::transform(row, row + columns, &sources_before_(y, 1), row, std::plus<>());
  }

  const Index wanted = std::clamp(6 * hole.size(), 8 * kFewestChoices, kCorners);
  corners_.reserve(2 * wanted);
  for_spread(
      {0, 0, shape_}, sources_before_(shape_.rows, columns), wanted,
      [&](Index y, Index x) { return usable(y, x) != 0; },
      [&](Index y, Index x) { corners_.push_back({y, x}); });
}

void Sources::widen(float* low, float* high) const {
  const Index width = shape_.columns * channels_;
  dispatch<CloneKernels>([&](auto k) {
    k.widen(pixel({0, 0}), offset(shape_.rows - 1, 0) + width, channels_, low, high);
  });
}

bool Sources::all_source(Place corner, Shape piece) const {
  const Region to{corner.y, corner.x, piece};
  if (to.top < 0 || to.left < 0 || bottom(to) > shape_.rows || right(to) > shape_.columns) {
    return false;
  }
  const auto above = [&](Index y) {
    return sources_before_(y, right(to)) - sources_before_(y, to.left);
  };
  return above(bottom(to)) - above(to.top) == piece.size();
}

// Sliding into register is what continues stripes and other regular patterns.
Choice Sources::slide(Choice choice, const Probe& probe, Shape piece) const {
  for (Index step = 1 + longer(piece) / 16; step > 0;) {
    const Index at = choice.origin - &values_[0];
    const Index y = at / offset(1, 0) - margin_;
    const Index x = at % offset(1, 0) / channels_ - margin_;
    std::array<Choice, 5> moves{choice};
    Index count = 1;
    for (const Place to : {Place{y + step, x}, {y - step, x}, {y, x + step}, {y, x - step}}) {
      if (all_source(to, piece)) moves[count++].origin = pixel(to);
    }
    dispatch<CloneKernels>([&](auto k) { k.misfit(probe, 1, &moves[1], count - 1); });
    choice = std::ranges::min(std::span(moves).first(count), {}, &Choice::cost);
    if (choice.origin == moves[0].origin) step /= 2;
  }
  return choice;
}

const float* Sources::best_clone(const Canvas& canvas, const Region& piece,
                                 const Execution& execution) const {
  List<Choice> choices(corners_.size());
  Index found = 0;
  for (const Place corner : corners_) {
    choices[found].origin = pixel(corner);
    found += all_source(corner, piece.shape) ? 1 : 0;
  }
  if (found < kFewestChoices && piece.shape.size() > 1) return nullptr;

  // Small pieces are many and matter little, so they try few places.
  const Index tried = std::min(found, 1 + 2 * piece.shape.size());
  const double stride = static_cast<double>(found) / static_cast<double>(tried);
  for (Index i = 0; i < tried; ++i) choices[i] = choices[static_cast<Index>(i * stride)];
  choices.resize(tried);

  const Samples samples(*this, canvas, piece);
  const Probe& probe = samples.probe;
  if (tried > 2 * kShortlist) {
    keep_best(choices, std::max(kShortlist, tried / 8), probe, kGlance, execution);
  }
  keep_best(choices, std::min(1 + tried / 32, kRefined), probe, 1, execution);
  for (Choice& choice : choices) choice = slide(choice, probe, piece.shape);
  return std::ranges::min(choices, kCheaper).origin;
}

}  // namespace striate::target
