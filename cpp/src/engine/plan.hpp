// Everything about a bank that depends on the image's size but not on its pixels.
#pragma once

#include "engine/analysis.hpp"
#include "engine/axis.hpp"

namespace striate {

// One inverse transform. Mirroring the image in x turns orientation o into `orientations - o`, so
// under Boundary::reflect the period's second half, read backwards, is that filter's output.
struct Pass {
  Axis y;
  Axis x;
  int filter = 0;
  int mirror = -1;
};

struct BankPlan::Tables {
#if defined(STRIATE_SHARED) && !defined(_WIN32)
  [[gnu::visibility("hidden")]]  // a nested class would be exported with BankPlan
#endif
  Tables(const LogGaborBank& settings, Shape size, bool on_grids, const Execution& execution);

  LogGaborBank bank;
  Shape shape;
  bool sampled;
  std::map<Index, Side> sampled_sides;
  Side rows;
  Side columns;
  Forward forward_y;
  Forward forward_x;
  PolarGrid polar;
  std::vector<Filter> filters;
  std::vector<Pass> passes;
  Pass whole;  // wide enough for any sum of filters

  Index slabs;
  Index slab_size;  // in floats
};

}  // namespace striate
