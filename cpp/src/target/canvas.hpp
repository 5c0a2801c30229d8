// The part of a scene that is being retouched, and the search for a place to clone.
#pragma once

#include "target/layout.hpp"

namespace striate::target {

struct Offset {
  Index y = 0;
  Index x = 0;
};

// A source may be cloned. It and `settled` pixels are what a clone must match.
enum class State : std::uint8_t { hole, unusable, settled, source };

struct Canvas {
  List<Grid<float>> channels;
  Grid<State> states;

  // Whether the pixel is one to match, and the pixel `shift` from it is a source.
  [[nodiscard]] bool comparable(Offset at, Offset shift) const {
    const Index y = at.y + shift.y;
    const Index x = at.x + shift.x;
    return y >= 0 && y < states.shape().rows && x >= 0 && x < states.shape().columns &&
           states(at.y, at.x) >= State::settled && states(y, x) == State::source;
  }
};

// A piece of the hole with the border that its clone must match.
Region with_border(const Region& piece, Shape canvas);

class SourceFinder {
 public:
  // The canvas has a source. Its sources must not change afterwards.
  explicit SourceFinder(const Canvas& canvas);

  // The shift from `piece` to its best clone. None if there is too little choice, which never
  // happens to a single pixel.
  [[nodiscard]] std::optional<Offset> best_shift(const Region& piece,
                                                 const Execution& execution) const;

 private:
  [[nodiscard]] bool all_source(const Region& piece, Offset shift) const;

  const Canvas& canvas_;
  Grid<std::int32_t> sources_before_;  // a summed-area table
  List<Offset> corners_;               // sources, spread evenly
};

}  // namespace striate::target
