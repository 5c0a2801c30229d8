#include "image/usual.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>

#include "image/pixels.hpp"
#include "runtime/parallel.hpp"

namespace striate {
namespace {

constexpr Index kBlock = UsualValues::kBlock;
constexpr double kStuckSpans = 4;

struct Extremes {
  double low = std::numeric_limits<double>::infinity();
  double high = -std::numeric_limits<double>::infinity();

  void add(double value) {
    low = std::min(low, value);
    high = std::max(high, value);
  }
};

// Calls use(block, y, left, values, count) for each row of each block.
template <class Use>
void for_block_rows(const Image& image, const Execution& execution, const Use& use) {
  const auto [rows, columns] = image.shape;
  const Index across = ceil_div(columns, kBlock);
  for_rows({ceil_div(rows, kBlock), kBlock * columns}, execution, [&](Index band, int) {
    const Buffer<double> row(columns);
    for (Index y = band * kBlock; y < std::min(rows, (band + 1) * kBlock); ++y) {
      read_grey(image, y, 0, columns, row.data());
      for (Index left = 0; left < columns; left += kBlock) {
        use(band * across + left / kBlock, y, left, &row[left], std::min(kBlock, columns - left));
      }
    }
  });
}

// The commonest value among constant blocks, if it fills a fiftieth of the image.
std::optional<double> common_constant(const Plane<Extremes>& blocks) {
  List<double> constants;
  for (Index i = 0; i < blocks.size(); ++i) {
    if (blocks[i].low == blocks[i].high) constants.push_back(blocks[i].low);
  }
  std::ranges::sort(constants);
  double value = 0;
  Index most = 0;
  for (auto first = constants.begin(); first != constants.end();) {
    const auto last = std::upper_bound(first, constants.end(), *first);
    if (last - first > most) value = *first;
    most = std::max<Index>(most, last - first);
    first = last;
  }
  return 50 * most < blocks.size() ? std::nullopt : std::optional(value);
}

// Whether enough counted blocks are not blank.
bool leaves_a_picture(const Plane<std::uint8_t>& blank, const Plane<Extremes>& blocks) {
  Index left_over = 0;
  for (Index i = 0; i < blocks.size(); ++i) {
    if (blank[i] == 0 && blocks[i].low <= blocks[i].high) ++left_over;
  }
  return left_over >= std::max<Index>(3, blocks.size() / 1000);
}

}  // namespace

Plane<std::uint8_t> blocks_of_value(const Image& image, double value, const Execution& execution) {
  const Shape shape{ceil_div(image.shape.rows, kBlock), ceil_div(image.shape.columns, kBlock)};
  Plane<Index> balance(shape);  // not negative where a quarter or more match
  for_block_rows(image, execution, [&](Index block, Index, Index, const double* row, Index count) {
    balance[block] += 4 * std::count(row, row + count, value) - count;
  });
  Plane<std::uint8_t> found(shape);
  for (Index i = 0; i < found.size(); ++i) found[i] = balance[i] >= 0 ? 1 : 0;
  return found;
}

UsualValues::UsualValues(const Image& image, View<const std::uint8_t> mask,
                         const Execution& execution) {
  const Shape shape{ceil_div(image.shape.rows, kBlock), ceil_div(image.shape.columns, kBlock)};
  Plane<Extremes> counted(shape);
  Plane<Extremes> all(shape);
  for_block_rows(image, execution,
                 [&](Index block, Index y, Index left, const double* row, Index count) {
                   Extremes found = all[block];
                   for (Index i = 0; i < count; ++i) found.add(row[i]);
                   all[block] = found;
                   for (Index i = 0; mask.data != nullptr && i < count; ++i) {
                     if (mask(y, left + i) != 0) counted[block].add(row[i]);
                   }
                 });
  if (mask.data == nullptr) counted = all;
  blank_value = common_constant(counted);
  if (blank_value) {
    blank = blocks_of_value(image, *blank_value, execution);
    if (!leaves_a_picture(blank, counted)) blank_value.reset();
  }
  if (!blank_value) blank = Plane<std::uint8_t>(shape);

  List<double> lows;
  List<double> highs;
  for (Index i = 0; i < counted.size(); ++i) {
    if (blank[i] != 0 || counted[i].low > counted[i].high) continue;
    lows.push_back(counted[i].low);
    highs.push_back(counted[i].high);
  }
  if (lows.empty()) return;
  const Index skipped = std::min(std::ssize(lows) / 20 + 2, std::ssize(lows) / 3);
  std::ranges::nth_element(lows, lows.begin() + skipped);
  std::ranges::nth_element(highs, highs.begin() + skipped, std::greater());
  low = lows[skipped];
  high = highs[skipped];
  for (Index i = 0; i < all.size(); ++i) {
    overshoot = std::max({overshoot, low - all[i].low, all[i].high - high});
  }
}

List<Index> find_stuck_pixels(const Image& image, const UsualValues& usual,
                              const Execution& execution) {
  List<Index> stuck;
  const double limit = kStuckSpans * usual.span();
  if (limit == 0 || usual.overshoot <= limit) return stuck;

  const auto excess = [&](double value) { return std::max(usual.low - value, value - usual.high); };
  const auto is_isolated = [&](Index y, Index x, double own) {
    int ordinary = 0;
    for (Index i = 0; i < 9; ++i) {
      double neighbour = 0;
      read_grey(image, mirrored(y + i / 3 - 1, image.shape.rows),
                mirrored(x + i % 3 - 1, image.shape.columns), 1, &neighbour);
      if (excess(neighbour) > own) return false;  // the flank of a brighter spot
      if (excess(neighbour) <= usual.span()) ++ordinary;
    }
    return ordinary >= 5;
  };
  const Index columns = image.shape.columns;
  const Buffer<double> row(columns);
  for (Index y = 0; y < image.shape.rows; ++y) {
    checkpoint(execution);
    read_grey(image, y, 0, columns, row.data());
    for (Index x = 0; x < columns; ++x) {
      const double own = excess(row[x]);
      if (own > limit && is_isolated(y, x, own)) stuck.push_back(y * columns + x);
    }
  }
  return stuck;
}

}  // namespace striate
