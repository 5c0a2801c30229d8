// An image redrawn from its jets on a hexagonal grid.
#include <algorithm>
#include <vector>

#include "filters/jet/stream.hpp"
#include "gtt/icons/sites.hpp"
#include "gtt/icons/solver.hpp"
#include "runtime/require.hpp"
#include "runtime/scratch.hpp"

namespace striate {
namespace {

constexpr Index squared(Index gap) { return gap * gap; }

// The cells of one half of the grid. A pixel is in a cell if it is nearer to that site than to any
// other, or as near as to a later one. So it lies in the rectangle that the site's own half gives
// it, and there its column's excess of squared distance over the other half is less than its row's
// lead. The excess is convex along the rectangle, which makes each row one run.
class Cells {
 public:
  Cells(const HalfGrid& own, const HalfGrid& other)
      : own_(own), excess_(own.across.nearest.size()), leads_(own.down.nearest.size()) {
    for (Index x = 0; x < std::ssize(excess_); ++x) {
      excess_[x] = squared(x - own.across.nearest[x]) - squared(x - other.across.nearest[x]);
    }
    for (Index y = 0; y < std::ssize(leads_); ++y) {
      const Index centre = own.down.nearest[y];
      const Index rival = other.down.nearest[y];
      leads_[y] = squared(y - rival) - squared(y - centre) + (centre < rival ? 1 : 0);
    }
    if (other.size() == 0) std::ranges::fill(leads_, squared(kMaxSide));
  }

  // Copies the site's cell from its icon, as level + gain * icon.
  void paint(Index site, View<const float> icon, float level, float gain, View<float> out) const {
    const Index row = site / own_.columns();
    const Index column = site % own_.columns();
    const Index top = own_.down.places[row] - icon.rows / 2;
    const Index left = own_.across.places[column] - icon.columns / 2;
    const Index start = own_.across.starts[column];
    const Index end = own_.across.starts[column + 1];
    const Index* excess = excess_.data();
    const Index anchor = std::min_element(excess + start, excess + end) - excess;
    Index first = anchor;
    Index last = anchor;
    for (Index y = own_.down.starts[row], bottom = own_.down.starts[row + 1]; y < bottom; ++y) {
      const Index lead = leads_[y];
      if (excess[anchor] >= lead) continue;
      while (excess[first] >= lead) ++first;
      while (excess[last] >= lead) --last;
      while (first > start && excess[first - 1] < lead) --first;
      while (last + 1 < end && excess[last + 1] < lead) ++last;
      std::transform(&icon(y - top, first - left), &icon(y - top, last - left) + 1, &out(y, first),
                     [=](float value) { return level + gain * value; });
    }
  }

 private:
  const HalfGrid& own_;
  std::vector<Index> excess_;
  std::vector<Index> leads_;
};

}  // namespace

void iconize(const Image& image, double sigma, View<float> out, const IconOptions& options,
             const Execution& execution) {
  icon_side(sigma);  // refuses a sigma that icons cannot have
  require_jet(sigma, options.order);
  require_within("spacing", options.spacing, 2, 6);  // beyond that, a cell would outgrow its icon
  const Survey levels = survey_for_values(image, execution);
  require_planes(Stack(out, 1, 0), 1, image.shape);

  const double distance = options.spacing * sigma;
  const HexagonalGrid grid{HalfGrid(image.shape, distance, 0), HalfGrid(image.shape, distance, 1)};
  const Shape table{grid[0].size() + grid[1].size(), jet_terms(options.order)};
  const Lease<Buffer<float>> buffer;
  const View<float> jets(buffer->reserve(table.size()), table);
  site_jets(image, levels, grid, sigma, options.order, jets, execution);

  const Cells cells[] = {{grid[0], grid[1]}, {grid[1], grid[0]}};
  const auto paint = [&](Index site, View<const float> icon) {
    const int odd = site < grid[0].size() ? 0 : 1;
    const auto level = static_cast<float>(levels.mean);
    cells[odd].paint(site - odd * grid[0].size(), icon, level, static_cast<float>(levels.scale),
                     out);
  };
  for_icons(jets, sigma, options.norm, nullptr, execution, std::cref(paint));
}

}  // namespace striate
