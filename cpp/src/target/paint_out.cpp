#include <algorithm>
#include <cmath>
#include <limits>

#include "image/fill.hpp"
#include "image/pixels.hpp"
#include "runtime/overlap.hpp"
#include "runtime/parallel.hpp"
#include "runtime/require.hpp"
#include "target/layout.hpp"
#include "target/sources.hpp"

namespace striate {
namespace {

using namespace striate::target;

// Unless a surround is given, clones come from within this many target widths, plus a few pixels.
constexpr double kReach = 1.5;
constexpr double kLeastReach = 24;

// Where the work happens, in the scene's pixels.
struct Site {
  Region reach;  // clones come from here
  Marks usable;  // which of its pixels may be cloned; empty if none may
  Region frame;  // the hole and its border
  Plane<State> states;
};

// Ignored pixels inside the target are holes too. The pixels that touch the target often hold some
// of its colour, so they are neither matched nor cloned, unless nothing else is left.
Site plan_site(const Layout& layout, Mask target, const Region& reach) {
  const Region hole = layout.target_region();
  const Region inner =
      with_border({hole.top - reach.top, hole.left - reach.left, hole.shape}, reach.shape);
  const Region frame{reach.top + inner.top, reach.left + inner.left, inner.shape};
  Marks fringe(frame.shape);
  for (Index y = 0; y < frame.shape.rows; ++y) {
    std::copy_n(target.row(frame.top + y) + frame.left, frame.shape.columns, &fringe(y, 0));
  }
  dilate(fringe, 1);

  Site site{reach, Marks(reach.shape), frame, Plane<State>(frame.shape)};
  List<Role> roles(reach.shape.columns);
  for (const bool spare_fringe : {true, false}) {
    for (Index y = 0; y < reach.shape.rows; ++y) {
      layout.roles(reach.top + y, reach.left, reach.shape.columns, roles.data());
      std::ranges::transform(roles, &site.usable(y, 0),
                             [](Role role) { return role == Role::surround; });
      for (Index x = inner.left; y >= inner.top && y < bottom(inner) && x < right(inner); ++x) {
        const bool spared = spare_fringe && fringe(y - inner.top, x - inner.left) != 0;
        if (spared) site.usable(y, x) = 0;
        State& state = site.states(y - inner.top, x - inner.left);
        state = spared || roles[x] == Role::ignored ? State::unusable : State::settled;
        if (target(reach.top + y, reach.left + x) != 0) state = State::hole;
      }
    }
    if (bounding_region(site.usable.view()).shape.size() > 0) return site;
  }
  return {};
}

Site choose_site(const Layout& layout, Mask target, const Viewing& viewing) {
  if (viewing.surround.data == nullptr && !viewing.surround_degrees) {
    const Region hole = layout.target_region();
    const double reach = kReach * longer(hole.shape) + kLeastReach;
    Site near = plan_site(layout, target, grown(hole, reach, layout.scene()));
    if (near.usable.size() > 0) return near;
  }
  return plan_site(layout, target, layout.window());
}

Region holes_within(const Plane<State>& states, const Region& region) {
  Marks holes(region.shape);
  for (Index y = 0; y < region.shape.rows; ++y) {
    for (Index x = 0; x < region.shape.columns; ++x) {
      holes(y, x) = states(region.top + y, region.left + x) == State::hole ? 1 : 0;
    }
  }
  const Region found = bounding_region(holes.view());
  return {region.top + found.top, region.left + found.left, found.shape};
}

// Copies the piece's holes from the clone. Its difference from the canvas, which is known around
// the holes, is continued smoothly across them and added, so that no seam shows.
void heal(Canvas& canvas, const Region& piece, const Sources& sources, Point clone,
          const Execution& execution) {
  const Region frame = with_border(piece, canvas.states.shape());
  const auto cloned = [&](Index y, Index x) {
    return sources.pixel(clone.row + y - piece.top, clone.column + x - piece.left);
  };
  List<float> memory(canvas.channels * frame.shape.size());
  const Stack<float> shading(memory.data(), canvas.channels, frame.shape);
  Marks known(frame.shape);
  for (Index y = frame.top; y < bottom(frame); ++y) {
    for (Index x = frame.left; x < right(frame); ++x) {
      if (canvas.states(y, x) != State::settled || std::isnan(*cloned(y, x))) continue;
      known(y - frame.top, x - frame.left) = 1;
      for (int c = 0; c < canvas.channels; ++c) {
        shading[c](y - frame.top, x - frame.left) = canvas(y, x)[c] - cloned(y, x)[c];
      }
    }
  }
  fill_gaps(shading, known.view(), execution);
  for (Index y = piece.top; y < bottom(piece); ++y) {
    for (Index x = piece.left; x < right(piece); ++x) {
      if (canvas.states(y, x) != State::hole) continue;
      canvas.states(y, x) = State::settled;
      for (int c = 0; c < canvas.channels; ++c) {
        canvas(y, x)[c] = cloned(y, x)[c] + shading[c](y - frame.top, x - frame.left);
      }
    }
  }
}

// Clones the holes within `region` at once if some place is large enough, and else in halves.
void clone_into(Canvas& canvas, const Sources& sources, const Region& region,
                const Execution& execution) {
  const Region piece = holes_within(canvas.states, region);
  if (piece.shape.size() == 0) return;
  if (const std::optional<Point> clone = sources.best_clone(canvas, piece, execution)) {
    return heal(canvas, piece, sources, *clone, execution);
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
  clone_into(canvas, sources, first, execution);
  clone_into(canvas, sources, second, execution);
}

}  // namespace

void paint_out(const Image& scene, Mask target, Stack<double> out, const Viewing& viewing,
               const Execution& execution) {
  require_apart(scene, out);
  const Layout layout(scene.shape, target, viewing);
  const Region hole = layout.target_region();
  const int channels = scene.colour ? 3 : 1;
  require(out.planes == channels && out.shape() == hole.shape, "the output must have ", channels,
          " plane(s) of ", hole.shape);
  require_finite(scene, execution);

  const Site site = choose_site(layout, target, viewing);
  const Survey levels =
      holds_integers(scene) ? Survey{} : robust_survey(cropped(scene, site.reach), execution);
  const Sources sources(cropped(scene, site.reach), levels, site.usable, hole.shape, execution);
  const Shape shape = site.frame.shape;
  Canvas canvas{channels, site.states, Plane<float>({shape.rows, shape.columns * channels})};
  for (Index y = 0; y < shape.rows; ++y) {
    read_channels(cropped(scene, site.frame), y, levels, canvas(y, 0));
  }
  const Region piece{hole.top - site.frame.top, hole.left - site.frame.left, hole.shape};
  clone_into(canvas, sources, piece, execution);

  // Shading may overshoot, so the fill is held within the range of the background.
  constexpr float kMost = std::numeric_limits<float>::max();
  float low[] = {kMost, kMost, kMost};
  float high[] = {-kMost, -kMost, -kMost};
  const auto widen = [&](const float* pixel) {
    for (int c = 0; c < channels; ++c) {
      low[c] = std::min(low[c], pixel[c]);  // in this order, NaN changes neither
      high[c] = std::max(high[c], pixel[c]);
    }
  };
  for (Index y = 0; y < site.reach.shape.rows; ++y) {
    for (Index x = 0; x < site.reach.shape.columns; ++x) widen(sources.pixel(y, x));
  }
  for (Index i = 0; i < shape.size(); ++i) {
    if (site.states[i] == State::settled) widen(&canvas.values[i * channels]);
  }
  for (Index y = 0; y < hole.shape.rows; ++y) {
    for (Index x = 0; x < hole.shape.columns; ++x) {
      const float* filled = canvas(piece.top + y, piece.left + x);
      for (int c = 0; c < channels && target(hole.top + y, hole.left + x) != 0; ++c) {
        out[c](y, x) = levels.mean + levels.scale * std::clamp(filled[c], low[c], high[c]);
      }
    }
  }
}

}  // namespace striate
