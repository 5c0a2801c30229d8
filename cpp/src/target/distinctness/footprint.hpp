// A target's shape, as lists of the pixels that each part of distinctness reads. It is made once,
// and can then be laid down anywhere.
#pragma once

#include "image/plane.hpp"

namespace striate::target {

struct Spot {
  Index y = 0;
  Index x = 0;

  friend Spot operator+(Spot a, Spot b) { return {a.y + b.y, a.x + b.x}; }
  friend Spot operator-(Spot a, Spot b) { return {a.y - b.y, a.x - b.x}; }
  [[nodiscard]] bool within(Shape shape) const {
    return y >= 0 && x >= 0 && y < shape.rows && x < shape.columns;
  }
};

// A pixel's colour is the target's when the target covers this much of it.
inline constexpr float kWhollyTarget = 0.9F;

struct Thinning {
  // Pixels within this many radii of the target may be part of it after all, and so are no part of
  // its context.
  double gap;
  // The most pixels that each list keeps. Fewer are quicker, and add noise.
  Index colours;
  Index outline;
  Index near;
};

// The gap for a target whose outline is given, which allows for a blurred rim and a hasty hand.
inline constexpr double kMaskGap = 0.2;

// Spots count from the first pixel of the plane that the footprint was made from.
struct Footprint {
  struct Weighted {
    Spot spot;
    float weight;
  };
  struct Edge {
    Spot spot;
    float down;  // the unit normal
    float across;
  };

  // `shares` is the share of each pixel that the target covers.
  Footprint(View<const float> shares, double radius, const Thinning& thinning);

  // What a patch of the scene adds to the context for being near, or -1 if it overlaps the target.
  [[nodiscard]] float nearness_of_patch(Spot centre) const;

  double radius;
  double area = 0;  // in pixels
  Shape shape;
  List<Spot> inside;    // the pixels that are wholly target
  List<Spot> colours;   // an even sample of those
  List<Edge> outline;   // an even sample of the outline
  List<Spot> covered;   // the target and its gap
  List<Weighted> near;  // an even sample of the near context; a weight of 1 is one far pixel's

  Index margin;            // how far the near context reaches beyond `shape`
  Plane<float> distances;  // from the target, over `shape` and that margin
};

// The shares of a disc, in the smallest square of odd side that holds it.
Plane<float> disc_shares(double radius);

}  // namespace striate::target
