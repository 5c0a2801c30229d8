#include "target/blobs.hpp"

#include <algorithm>
#include <cstring>
#include <functional>

#include "runtime/parallel.hpp"

namespace striate::target {
namespace {

// Joins each pixel with its four neighbours, which are 0 beyond the edge.
template <class Join>
Marks with_neighbours(const Marks& marks, Join join) {
  const auto [rows, columns] = marks.shape();
  Marks joined(marks.shape());
  Marks padded({2, columns + 2});
  for (Index y = 0; y < rows; ++y) {
    std::copy_n(&marks(y, 0), columns, &padded(1, 1));
    const std::uint8_t* above = y > 0 ? &marks(y - 1, 0) : &padded[0];
    const std::uint8_t* below = y + 1 < rows ? &marks(y + 1, 0) : &padded[0];
    const std::uint8_t* row = &padded(1, 1);
    std::uint8_t* out = &joined(y, 0);
    for (Index x = 0, end = columns; x < end; ++x) {
      out[x] = join(join(join(above[x], below[x]), join(row[x - 1], row[x + 1])), row[x]);
    }
  }
  return joined;
}

// Pixels [first, last) of the grid, within one row.
struct PixelRun {
  Index first;
  Index last;
  Index piece;  // the first run that it is connected to
};

// The runs of `value`, in raster order, joined by union-find.
List<PixelRun> connected_runs(const Marks& marks, std::uint8_t value, const Execution& execution) {
  const Index columns = marks.shape().columns;
  const auto find = [&](Index from, Index end, int wanted) {
    const void* found = from < end ? std::memchr(&marks[from], wanted, end - from) : nullptr;
    return found != nullptr ? static_cast<const std::uint8_t*>(found) - &marks[0] : end;
  };
  List<PixelRun> runs;
  const auto root = [&](Index i) {
    while (runs[i].piece != i) i = runs[i].piece = runs[runs[i].piece].piece;
    return i;
  };
  Index above = 0;
  for (Index y = 0; y < marks.shape().rows; ++y) {
    if (y % 256 == 255) checkpoint(execution);
    const Index end = (y + 1) * columns;
    for (Index first = find(y * columns, end, value); first < end;) {
      const Index own = std::ssize(runs);
      const Index last = find(first, end, 1 - value);
      runs.push_back({first, last, own});
      while (runs[above].last + columns <= first) ++above;
      for (Index i = above; i < own && runs[i].first + columns < last; ++i) {
        const auto [older, newer] = std::minmax({root(i), root(own)});
        runs[newer].piece = older;
      }
      first = find(last, end, value);
    }
  }
  for (Index i = 0; i < std::ssize(runs); ++i) runs[i].piece = root(i);
  return runs;
}

void paint(Marks& marks, const PixelRun& run, std::uint8_t value) {
  std::fill_n(&marks[run.first], run.last - run.first, value);
}

}  // namespace

void close_gaps(Marks& marks, const Execution& execution) {
  for (Index step = 0; step < 2 * kBlobMargin; ++step) {
    checkpoint(execution);
    marks = step < kBlobMargin ? with_neighbours(marks, std::bit_or<std::uint8_t>())
                               : with_neighbours(marks, std::bit_and<std::uint8_t>());
  }
  for (const PixelRun& run : connected_runs(marks, 0, execution)) {
    if (run.piece != 0) paint(marks, run, 1);  // the first run lies in the margin
  }
}

void drop_specks(Marks& marks, double share, const Execution& execution) {
  const List<PixelRun> runs = connected_runs(marks, 1, execution);
  List<double> areas(runs.size() + 1);
  for (const PixelRun& run : runs) areas[run.piece] += static_cast<double>(run.last - run.first);
  const double least = share * std::ranges::max(areas);
  for (const PixelRun& run : runs) {
    if (areas[run.piece] <= least) paint(marks, run, 0);
  }
}

}  // namespace striate::target
