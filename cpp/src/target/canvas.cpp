#include "target/canvas.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <tuple>

#include "runtime/parallel.hpp"

namespace striate::target {
namespace {

constexpr Index kCorners = 2048;
constexpr Index kFewestChoices = 16;
constexpr Index kSamples = 256;
constexpr Index kRefined = 8;

// Up to `most` of the region's wanted pixels. Golden-ratio steps through their list spread them
// evenly without locking on to a period of the picture.
template <class Wanted>
List<Offset> spread_sample(const Region& region, Index most, const Wanted& wanted) {
  const auto for_each_wanted = [&](const auto& use) {
    for (Index y = region.top; y < bottom(region); ++y) {
      for (Index x = region.left; x < right(region); ++x) {
        if (wanted(y, x)) use(Offset{y, x});
      }
    }
  };
  Index count = 0;
  for_each_wanted([&](Offset) { ++count; });
  const double stride = std::max(static_cast<double>(count) / most, 1.0);
  List<Offset> sample;
  Index seen = 0;
  Index next = 0;
  for_each_wanted([&](Offset at) {
    if (seen++ < next) return;
    sample.push_back(at);
    const auto taken = static_cast<double>(sample.size());
    next = static_cast<Index>(stride * (taken + std::fmod(taken * std::numbers::phi, 1.0)));
  });
  return sample;
}

struct Moments {
  void add(double value) {
    count += 1;
    sum += value;
    squares += value * value;
  }
  [[nodiscard]] double mean() const { return count > 0 ? sum / count : 0; }
  [[nodiscard]] double variance() const {
    return count > 0 ? std::max(squares / count - mean() * mean(), 0.0) : 0;
  }

  double count = 0;
  double sum = 0;
  double squares = 0;
};

double square(double value) { return value * value; }

// How badly a clone would fit. Plain squared difference favours the blandest place, which shows as
// a smooth patch, so the border's mismatch counts relative to both contrasts, and the clone's
// inside must have the brightness and contrast of the hole's border.
double misfit(const Canvas& canvas, const List<Offset>& border, const List<Offset>& inside,
              Offset shift) {
  double mismatch = 0;
  double both_contrasts = 1e-12;
  double unlikeness = 0;
  double contrast = 1e-12;
  double compared = 0;
  for (const Grid<float>& values : canvas.channels) {
    Moments here;
    Moments there;
    Moments difference;
    Moments clone;
    for (const Offset at : border) {
      if (!canvas.comparable(at, shift)) continue;
      const double own = values(at.y, at.x);
      const double cloned = values(at.y + shift.y, at.x + shift.x);
      here.add(own);
      there.add(cloned);
      difference.add(own - cloned);
    }
    for (const Offset at : inside) clone.add(values(at.y + shift.y, at.x + shift.x));
    mismatch += difference.variance();
    both_contrasts += here.variance() + there.variance();
    contrast += here.variance();
    // The membrane removes a difference between the borders' means, so that counts for little.
    unlikeness += square(std::sqrt(clone.variance()) - std::sqrt(here.variance())) +
                  square(clone.mean() - there.mean()) + square(difference.mean()) / 4;
    compared = here.count;
  }
  const double unseen = border.empty() ? 0 : 1 - compared / static_cast<double>(border.size());
  return mismatch / both_contrasts + unlikeness / contrast + 2 * unseen;
}

}  // namespace

Region with_border(const Region& piece, Shape canvas) {
  return grown(piece, 4 + longer(piece.shape) / 16.0, canvas);
}

SourceFinder::SourceFinder(const Canvas& canvas) : canvas_(canvas) {
  const Shape shape = canvas.states.shape();
  const auto is_source = [&](Index y, Index x) { return canvas.states(y, x) == State::source; };
  sources_before_ = Grid<std::int32_t>({shape.rows + 1, shape.columns + 1});
  for (Index y = 0; y < shape.rows; ++y) {
    std::int32_t in_row = 0;
    for (Index x = 0; x < shape.columns; ++x) {
      in_row += is_source(y, x) ? 1 : 0;
      sources_before_(y + 1, x + 1) = sources_before_(y, x + 1) + in_row;
    }
  }
  corners_ = spread_sample({0, 0, shape}, kCorners, is_source);
}

bool SourceFinder::all_source(const Region& piece, Offset shift) const {
  const Region to{piece.top + shift.y, piece.left + shift.x, piece.shape};
  const Shape shape = canvas_.states.shape();
  if (to.top < 0 || to.left < 0 || bottom(to) > shape.rows || right(to) > shape.columns) {
    return false;
  }
  const auto above = [&](Index y) {
    return sources_before_(y, right(to)) - sources_before_(y, to.left);
  };
  return above(bottom(to)) - above(to.top) == piece.shape.size();
}

std::optional<Offset> SourceFinder::best_shift(const Region& piece,
                                               const Execution& execution) const {
  struct Choice {
    Offset shift;
    double cost;
  };
  List<Choice> choices;
  for (const Offset corner : corners_) {
    const Offset shift{corner.y - piece.top, corner.x - piece.left};
    if (all_source(piece, shift)) choices.push_back({shift, 0});
  }
  if (std::ssize(choices) < kFewestChoices && piece.shape.size() > 1) return std::nullopt;

  const Grid<State>& states = canvas_.states;
  const auto border =
      spread_sample(with_border(piece, states.shape()), kSamples,
                    [&](Index y, Index x) { return states(y, x) >= State::settled; });
  const auto inside = spread_sample(piece, kSamples / 2,
                                    [&](Index y, Index x) { return states(y, x) == State::hole; });
  // Small pieces are many and matter little, so they try few places.
  const Index tried = std::min(std::ssize(choices), 1 + 2 * piece.shape.size());
  for (Index i = 0; i < tried; ++i) choices[i] = choices[i * std::ssize(choices) / tried];
  choices.resize(tried);
  parallel_for(tried, execution, [&](Index i, int) {
    choices[i].cost = misfit(canvas_, border, inside, choices[i].shift);
  });
  std::sort(choices.begin(), choices.end(), [](const Choice& a, const Choice& b) {
    return std::tie(a.cost, a.shift.y, a.shift.x) < std::tie(b.cost, b.shift.y, b.shift.x);
  });

  // The best few slide into register, which is what continues stripes and other regular patterns.
  choices.resize(std::min(1 + tried / 32, kRefined));
  parallel_for(std::ssize(choices), execution, [&](Index i, int) {
    Choice& choice = choices[i];
    for (Index step = 1 + longer(piece.shape) / 16; step > 0;) {
      const Choice from = choice;
      for (const Offset move : {Offset{step, 0}, {-step, 0}, {0, step}, {0, -step}}) {
        const Offset shift{from.shift.y + move.y, from.shift.x + move.x};
        if (!all_source(piece, shift)) continue;
        const double cost = misfit(canvas_, border, inside, shift);
        if (cost < choice.cost) choice = {shift, cost};
      }
      if (!(choice.cost < from.cost)) step /= 2;
    }
  });
  return std::ranges::min(choices, {}, &Choice::cost).shift;
}

}  // namespace striate::target
