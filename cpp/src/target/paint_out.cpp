#include <algorithm>
#include <limits>

#include "runtime/parallel.hpp"
#include "runtime/pixels.hpp"
#include "runtime/require.hpp"
#include "target/canvas.hpp"
#include "target/membrane.hpp"

namespace striate {
namespace {

using namespace striate::target;

// Unless a surround is given, clones come from within this many target widths, plus a few pixels.
constexpr double kReach = 1.5;
constexpr double kLeastReach = 24;

// Ignored pixels inside the target are holes too. The pixels that touch the target often hold some
// of its colour, so they are neither matched nor cloned, unless nothing else is left.
Grid<State> initial_states(const Layout& layout, Mask target, const Region& region) {
  const Shape shape = region.shape;
  Marks fringe(shape);
  for (Index y = 0; y < shape.rows; ++y) {
    std::copy_n(target.row(region.top + y) + region.left, shape.columns, &fringe(y, 0));
  }
  dilate(fringe, 1);

  Grid<State> states(shape);
  List<Role> roles(shape.columns);
  for (const bool spare_fringe : {true, false}) {
    for (Index y = 0; y < shape.rows; ++y) {
      layout.roles(region.top + y, region.left, shape.columns, roles.data());
      for (Index x = 0; x < shape.columns; ++x) {
        State state = roles[x] == Role::surround ? State::source : State::settled;
        if (roles[x] == Role::ignored || (spare_fringe && fringe(y, x) != 0)) {
          state = State::unusable;
        }
        states(y, x) = target(region.top + y, region.left + x) != 0 ? State::hole : state;
      }
    }
    if (std::count(&states[0], &states[0] + states.size(), State::source) > 0) return states;
  }
  return {};
}

Region holes_within(const Grid<State>& states, const Region& region) {
  Marks holes(region.shape);
  for (Index y = 0; y < region.shape.rows; ++y) {
    for (Index x = 0; x < region.shape.columns; ++x) {
      holes(y, x) = states(region.top + y, region.left + x) == State::hole ? 1 : 0;
    }
  }
  const Region found = bounding_region(holes.view());
  return {region.top + found.top, region.left + found.left, found.shape};
}

// Clones the piece's holes from `shift` away, and adds a membrane that meets their border.
void heal(Canvas& canvas, const Region& piece, Offset shift, const Execution& execution) {
  const Region frame = with_border(piece, canvas.states.shape());
  const auto for_each_hole = [&](const auto& use) {
    for (Index y = piece.top; y < bottom(piece); ++y) {
      for (Index x = piece.left; x < right(piece); ++x) {
        if (canvas.states(y, x) == State::hole) use(y, x);
      }
    }
  };
  for (Grid<float>& values : canvas.channels) {
    checkpoint(execution);
    Grid<float> gap(frame.shape);
    Grid<float> known(frame.shape);
    for (Index y = frame.top; y < bottom(frame); ++y) {
      for (Index x = frame.left; x < right(frame); ++x) {
        if (!canvas.comparable({y, x}, shift)) continue;
        gap(y - frame.top, x - frame.left) = values(y, x) - values(y + shift.y, x + shift.x);
        known(y - frame.top, x - frame.left) = 1;
      }
    }
    stretch_membrane(gap, known);
    for_each_hole([&](Index y, Index x) {
      values(y, x) = values(y + shift.y, x + shift.x) + gap(y - frame.top, x - frame.left);
    });
  }
  for_each_hole([&](Index y, Index x) { canvas.states(y, x) = State::settled; });
}

void fill(Canvas& canvas, const SourceFinder& finder, const Region& region,
          const Execution& execution) {
  const Region piece = holes_within(canvas.states, region);
  if (piece.shape.size() == 0) return;
  if (const auto shift = finder.best_shift(piece, execution)) {
    return heal(canvas, piece, *shift, execution);
  }
  Region first = piece;
  Region second = piece;
  if (piece.shape.rows > piece.shape.columns) {
    first.shape.rows /= 2;
    second.top += first.shape.rows;
    second.shape.rows -= first.shape.rows;
  } else {
    first.shape.columns /= 2;
    second.left += first.shape.columns;
    second.shape.columns -= first.shape.columns;
  }
  fill(canvas, finder, first, execution);
  fill(canvas, finder, second, execution);
}

}  // namespace

void paint_out(const Image& scene, Mask target, Stack<double> out, const Viewing& viewing,
               const Execution& execution) {
  const Layout layout(scene.shape, target, viewing);
  const Region hole = layout.target_region();
  const int channels = scene.colour ? 3 : 1;
  require(out.planes == channels && out.shape() == hole.shape, "the output must have ", channels,
          " plane(s) of ", hole.shape);
  const Survey levels = survey(scene, execution);

  Region region = grown(hole, kReach * longer(hole.shape) + kLeastReach, scene.shape);
  Canvas canvas;
  if (viewing.surround.data == nullptr && !viewing.surround_degrees) {
    canvas.states = initial_states(layout, target, region);
  }
  if (canvas.states.size() == 0) {
    region = layout.window();
    canvas.states = initial_states(layout, target, region);
  }
  for (int c = 0; c < channels; ++c) {
    Grid<float>& values = canvas.channels.emplace_back(region.shape);
    const Image part = channel_of(cropped(scene, region), c);
    parallel_for(region.shape.rows, execution,
                 [&](Index y, int) { read_row(part, y, levels, &values(y, 0)); });
  }

  const Region piece{hole.top - region.top, hole.left - region.left, hole.shape};
  fill(canvas, SourceFinder(canvas), piece, execution);

  for (int c = 0; c < channels; ++c) {
    // The membrane may overshoot; a fill never leaves the range of the background.
    const Grid<float>& values = canvas.channels[c];
    float low = std::numeric_limits<float>::max();
    float high = -low;
    for (Index y = 0; y < region.shape.rows; ++y) {
      for (Index x = 0; x < region.shape.columns; ++x) {
        if (canvas.states(y, x) < State::settled || target(region.top + y, region.left + x) != 0) {
          continue;
        }
        low = std::min(low, values(y, x));
        high = std::max(high, values(y, x));
      }
    }
    for (Index y = 0; y < hole.shape.rows; ++y) {
      for (Index x = 0; x < hole.shape.columns; ++x) {
        if (target(hole.top + y, hole.left + x) == 0) continue;
        const float value = std::clamp(values(piece.top + y, piece.left + x), low, high);
        out[c](y, x) = levels.mean + levels.scale * value;
      }
    }
  }
}

}  // namespace striate
