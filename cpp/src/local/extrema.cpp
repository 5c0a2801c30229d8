// Peaks and minima, from a bitmap of the pixels that no neighbour exceeds.
#include <bit>
#include <cmath>
#include <limits>

#include "local/internal.hpp"
#include "local/kernels.hpp"
#include "runtime/pixels.hpp"

namespace striate {
namespace {

using Word = std::uint64_t;
constexpr Word kAllBits = ~Word{0};

struct ExtremaWorkspace {
  Buffer<Word> marked;
  Buffer<Word> pending;
  Buffer<double> scratch;
  std::vector<Point> frontier;
};

constexpr Word bit_of(Index x) { return Word{1} << (x & 63); }

template <class T>
View<Word> mark_extrema(View<const T> values, T sign, T floor, ExtremaWorkspace& workspace,
                        const Execution& execution) {
  const Shape words{values.rows, ceil_div(values.columns, 64)};
  const View<Word> marked(workspace.marked.reserve(words.size()), words);
  const Index slot = round_up(values.columns, kMaxLanes) + 2 * kMaxLanes;
  double* scratch = workspace.scratch.reserve(slot * worker_count(execution));
  const auto mark_rows = [&](Index first, Index last, int worker) {
    T* own = reinterpret_cast<T*>(scratch + slot * worker);
    for (Index y = first; y < last; ++y) {
      const Neighbourhood<T> rows{values.row(std::max<Index>(y - 1, 0)), values.row(y),
                                  values.row(std::min(y + 1, values.rows - 1)), values.columns};
      dispatch<LocalKernels>([&](auto k) { k.mark(rows, sign, floor, own, marked.row(y)); });
    }
  };
  for_runs(values.rows, rows_per_run(values.shape()), execution, mark_rows);
  return marked;
}

// Whether an inner pixel differs from all its neighbours, as nearly every marked one does.
template <class T>
bool stands_alone(View<const T> values, Index y, Index x) {
  if (y == 0 || x == 0 || y == values.rows - 1 || x == values.columns - 1) return false;
  int equal = 0;
  for (Index row = y - 1; row <= y + 1; ++row) {
    for (Index column = x - 1; column <= x + 1; ++column) {
      equal += values(row, column) == values(y, x);
    }
  }
  return equal == 1;
}

// Takes the plateau at `start` out of `pending`. It is a peak if it has an edge, and none of it
// lies beside something higher.
template <class T>
bool flood_plateau(View<const T> values, Point start, View<Word> marked, View<Word> pending,
                   std::vector<Point>& frontier, const Execution& execution) {
  const T height = values(start.row, start.column);
  bool has_edge = false;
  bool leads_higher = false;
  frontier.assign(1, start);
  for (Index visited = 1; !frontier.empty(); ++visited) {
    if (visited % (1 << 20) == 0) checkpoint(execution);
    const auto [y, x] = frontier.back();
    frontier.pop_back();
    for (Index row = std::max<Index>(y - 1, 0); row < std::min(y + 2, values.rows); ++row) {
      for (Index at = std::max<Index>(x - 1, 0); at < std::min(x + 2, values.columns); ++at) {
        if (values(row, at) != height) {
          has_edge = true;
        } else if ((marked(row, at >> 6) & bit_of(at)) == 0) {
          leads_higher = true;
        } else if ((pending(row, at >> 6) & bit_of(at)) != 0) {
          pending(row, at >> 6) &= ~bit_of(at);
          frontier.push_back({row, at});
        }
      }
    }
  }
  return has_edge && !leads_higher;
}

// The distance from x to the row's nearest set bit if that is under `limit`, else at least `limit`.
Index nearest_bit(const Word* row, Index words, Index x, Index limit) {
  Index word = x >> 6;
  Word bits = row[word] & (kAllBits << (x & 63));
  while (bits == 0 && word + 1 < words && (word + 1) * 64 - x < limit) bits = row[++word];
  if (bits != 0) limit = std::min(limit, word * 64 + std::countr_zero(bits) - x);
  word = x >> 6;
  bits = row[word] & (kAllBits >> (63 - (x & 63)));
  while (bits == 0 && word > 0 && x - word * 64 < limit) bits = row[--word];
  if (bits != 0) limit = std::min(limit, x - (word * 64 + 63 - std::countl_zero(bits)));
  return limit;
}

double distance_to_bit(View<Word> marked, Point point) {
  Index across = 2 * kMaxSide;  // a farther row helps only if its bit is fewer columns away
  Index squared = across * across;
  const Index last = std::max(point.row, marked.rows - 1 - point.row);
  for (Index step = 0; step <= last && step * step < squared; ++step) {
    for (const Index y : {point.row - step, point.row + step}) {
      if (y < 0 || y >= marked.rows) continue;
      across = nearest_bit(marked.row(y), marked.columns, point.column, across);
    }
    squared = std::min(squared, step * step + across * across);
  }
  return std::sqrt(static_cast<double>(squared));
}

template <class T>
void checked_peaks(View<const T> values, std::vector<Point>& peaks, const Execution& execution) {
  peaks.clear();
  if (survey(values, execution).constant()) return;
  peaks_above(values, std::numeric_limits<T>::lowest(), peaks, execution);
}

template <class T>
void checked_minima(View<const T> values, std::span<const Point> points,
                    std::span<double> distances, const Execution& execution) {
  survey(values, execution);
  require_inside(points, values.shape());
  require(distances.size() == points.size(), "each point needs one distance to write to");
  nearest_minima(values, points, distances, execution);
}

}  // namespace

template <class T>
void peaks_above(View<const T> values, T floor, std::vector<Point>& peaks,
                 const Execution& execution) {
  const Lease<ExtremaWorkspace> workspace;
  const View<Word> marked = mark_extrema(values, T{1}, floor, *workspace, execution);
  const View<Word> pending(workspace->pending.reserve(marked.shape().size()), marked.shape());
  std::copy_n(marked.data, marked.shape().size(), pending.data);
  peaks.clear();
  for (Index y = 0; y < values.rows; ++y) {
    if (y % 256 == 255) checkpoint(execution);
    for (Index word = 0; word < pending.columns; ++word) {
      for (Word& bits = pending(y, word); bits != 0;) {
        const Index x = word * 64 + std::countr_zero(bits);
        bits &= bits - 1;
        if (stands_alone(values, y, x) ||
            flood_plateau(values, {y, x}, marked, pending, workspace->frontier, execution)) {
          peaks.push_back({y, x});
        }
      }
    }
  }
}

template <class T>
void nearest_minima(View<const T> values, std::span<const Point> points,
                    std::span<double> distances, const Execution& execution) {
  const Lease<ExtremaWorkspace> workspace;
  const View<Word> marked =
      mark_extrema(values, T{-1}, std::numeric_limits<T>::lowest(), *workspace, execution);
  for_runs(std::ssize(points), 512, execution, [&](Index first, Index last, int) {
    for (Index i = first; i < last; ++i) distances[i] = distance_to_bit(marked, points[i]);
  });
}

template void peaks_above(View<const float>, float, std::vector<Point>&, const Execution&);
template void nearest_minima(View<const float>, std::span<const Point>, std::span<double>,
                             const Execution&);

void local_peaks(View<const float> values, std::vector<Point>& peaks, const Execution& execution) {
  checked_peaks(values, peaks, execution);
}

void local_peaks(View<const double> values, std::vector<Point>& peaks, const Execution& execution) {
  checked_peaks(values, peaks, execution);
}

void distance_to_minimum(View<const float> values, std::span<const Point> points,
                         std::span<double> distances, const Execution& execution) {
  checked_minima(values, points, distances, execution);
}

void distance_to_minimum(View<const double> values, std::span<const Point> points,
                         std::span<double> distances, const Execution& execution) {
  checked_minima(values, points, distances, execution);
}

}  // namespace striate
