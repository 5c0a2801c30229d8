// Peaks: pixels, or plateaus of equal pixels, that are higher than all around them.
#include <cstring>
#include <limits>

#include "image/pixels.hpp"
#include "local/extrema.hpp"
#include "local/internal.hpp"

namespace striate {
namespace {

constexpr std::uint8_t kFlooded = 3;  // replaces kTied once a pixel's plateau has been judged

// Floods the plateau that holds `start`. It is a peak if it has an edge, and if none of its pixels
// has a higher neighbour.
template <class T>
bool plateau_is_peak(View<const T> values, View<std::uint8_t> standings, Point start,
                     List<Point>& frontier, const Execution& execution) {
  const T height = values(start.row, start.column);
  bool has_edge = false;
  bool leads_higher = false;
  standings(start.row, start.column) = kFlooded;
  frontier.assign(1, start);
  for (Index visits = 1; !frontier.empty(); ++visits) {
    if (visits % (1 << 16) == 0) checkpoint(execution);
    const auto [row, column] = frontier.back();
    frontier.pop_back();
    const Index right = std::min(column + 2, values.columns);
    for (Index y = std::max<Index>(row - 1, 0); y < std::min(row + 2, values.rows); ++y) {
      for (Index x = std::max<Index>(column - 1, 0); x < right; ++x) {
        const bool level = values(y, x) == height;
        has_edge |= !level;
        leads_higher |= level && standings(y, x) == kBeaten;
        if (standings(y, x) != kTied) continue;
        standings(y, x) = kFlooded;
        frontier.push_back({y, x});
      }
    }
  }
  return has_edge && !leads_higher;
}

template <class T>
void all_peaks(View<const T> values, std::vector<Point>& peaks, const Execution& execution) {
  require_finite(values, execution);
  peaks_above(values, -std::numeric_limits<T>::infinity(), peaks, execution);
}

}  // namespace

template <class T>
void peaks_above(View<const T> values, T floor, std::vector<Point>& peaks,
                 const Execution& execution) {
  const Index size = values.shape().size();
  const Buffer<std::uint8_t> memory(size);
  const View<std::uint8_t> standings(memory.data(), values.shape());
  for_rows(values.shape(), execution, [&](Index y, int) {
    dispatch<ExtremaKernels>(
        [&](auto k) { k.template rank_row<true>(values, y, floor, standings.row(y)); });
  });

  peaks.clear();
  List<Point> frontier;
  for (Index y = 0; y < values.rows; ++y) {
    if (y % 256 == 255) checkpoint(execution);
    const std::uint8_t* row = standings.row(y);
    const auto next = [&](Standing wanted, Index from) {  // memchr is vectorised
      const void* found = std::memchr(row + from, wanted, values.columns - from);
      return found != nullptr ? static_cast<const std::uint8_t*>(found) - row : values.columns;
    };
    for (Index x = next(kTied, 0); x < values.columns; x = next(kTied, x + 1)) {
      if (plateau_is_peak(values, standings, {y, x}, frontier, execution)) {
        standings(y, x) = kUnrivalled;
      }
    }
    for (Index x = next(kUnrivalled, 0); x < values.columns; x = next(kUnrivalled, x + 1)) {
      if (size > 1) peaks.push_back({y, x});
    }
  }
}

template void peaks_above(View<const float>, float, std::vector<Point>&, const Execution&);

void local_peaks(View<const float> values, std::vector<Point>& peaks, const Execution& execution) {
  all_peaks(values, peaks, execution);
}

void local_peaks(View<const double> values, std::vector<Point>& peaks, const Execution& execution) {
  all_peaks(values, peaks, execution);
}

}  // namespace striate
