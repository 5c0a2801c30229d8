// An image redrawn from its jets on a hexagonal grid.
#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

#include "filters/jet/stream.hpp"
#include "gtt/icons/solver.hpp"
#include "runtime/buffer.hpp"
#include "runtime/require.hpp"

namespace striate {
namespace {

// Places along a line of pixels, and the run of pixels that lies nearest to each; ties go to the
// earlier.
struct Marked {
  Marked(std::vector<Index> chosen, Index size) : places(std::move(chosen)), nearest(size) {
    for (Index i = 0; i < std::ssize(places); ++i) {
      const Index end = i + 1 < std::ssize(places) ? (places[i] + places[i + 1]) / 2 + 1 : size;
      std::fill(nearest.begin() + starts.back(), nearest.begin() + end, places[i]);
      starts.push_back(end);
    }
  }

  std::vector<Index> places;
  std::vector<Index> starts{0};
  std::vector<Index> nearest;  // each pixel's place
};

std::vector<Index> spaced(Index size, double start, double step) {
  std::vector<Index> places;
  for (Index i = 0; places.empty() || places.back() < size - 1; ++i) {
    const auto ideal = static_cast<Index>(std::nearbyint(start + step * static_cast<double>(i)));
    places.push_back(std::min(ideal, size - 1));
  }
  return places;
}

// The even rows of a hexagonal grid, or its odd ones, are a rectangular grid.
struct HalfGrid {
  HalfGrid(Shape image, double distance, int parity)
      : down(alternate(spaced(image.rows, 0, distance * std::numbers::sqrt3 / 2), parity),
             image.rows),
        across(spaced(image.columns, parity * distance / 2, distance), image.columns) {}

  static std::vector<Index> alternate(const std::vector<Index>& all, int parity) {
    std::vector<Index> some;
    for (Index i = parity; i < std::ssize(all); i += 2) some.push_back(all[i]);
    return some;
  }

  [[nodiscard]] Index columns() const { return std::ssize(across.places); }
  [[nodiscard]] Index size() const { return std::ssize(down.places) * columns(); }

  Marked down;
  Marked across;
};

// Keeps the jets at the sites: the even rows', and then the odd rows'.
class SiteSink final : public JetSink {
 public:
  SiteSink(std::span<const HalfGrid, 2> halves, double sigma, int order, View<float> jets)
      : halves_(halves), sigma_(sigma), order_(order), jets_(jets) {}

  void take(const float* const* terms, Index y, Index x, Index count) const override {
    Index first = 0;
    for (const HalfGrid& half : halves_) {
      const std::vector<Index>& rows = half.down.places;
      if (!rows.empty() && half.down.nearest[y] == y) {
        const Index row = std::ranges::lower_bound(rows, y) - rows.begin();
        const std::vector<Index>& places = half.across.places;
        for (auto at = std::ranges::lower_bound(places, x); at != places.end() && *at < x + count;
             ++at) {
          keep(terms, *at - x, jets_.row(first + row * half.columns() + (at - places.begin())));
        }
      }
      first += half.size();
    }
  }

 private:
  void keep(const float* const* terms, Index x, float* jet) const {
    double gain = 1;
    for (int n = 0, term = 0; n <= order_; ++n, gain /= sigma_) {
      for (; term < jet_terms(n); ++term) jet[term] = static_cast<float>(gain * terms[term][x]);
    }
  }

  std::span<const HalfGrid, 2> halves_;
  double sigma_;
  int order_;
  View<float> jets_;
};

// Calls use(y, x, down, across) for the pixels that are nearer to a site than to any other, or as
// near as to a later one. A cell lies within the rectangle that its own half of the grid gives it.
template <class Use>
void for_cell(const HalfGrid& own, const HalfGrid& other, Index site, const Use& use) {
  const auto squared = [](Index gap) { return gap * gap; };
  const Index row = site / own.columns();
  const Index column = site % own.columns();
  const Index centre_y = own.down.places[row];
  const Index centre_x = own.across.places[column];
  for (Index y = own.down.starts[row]; y < own.down.starts[row + 1]; ++y) {
    const Index rival = other.down.nearest[y];
    const Index lead =
        other.size() == 0 ? squared(kMaxSide)
                          : squared(y - rival) - squared(y - centre_y) + (centre_y < rival ? 1 : 0);
    for (Index x = own.across.starts[column]; x < own.across.starts[column + 1]; ++x) {
      if (squared(x - centre_x) - squared(x - other.across.nearest[x]) < lead) {
        use(y, x, y - centre_y, x - centre_x);
      }
    }
  }
}

}  // namespace

void iconize(const Image& image, double sigma, View<float> out, const IconOptions& options,
             const Execution& execution) {
  const Index radius = icon_side(sigma) / 2;
  require_jet(sigma, options.order);
  require_within("spacing", options.spacing, 2, 6);  // beyond that, a cell would outgrow its icon
  const Survey levels = survey_for_values(image, execution);
  require_planes(Stack(out, 1, 0), 1, image.shape);

  const double distance = options.spacing * sigma;
  const HalfGrid halves[] = {{image.shape, distance, 0}, {image.shape, distance, 1}};
  const Shape table{halves[0].size() + halves[1].size(), jet_terms(options.order)};
  const Lease<Buffer<float>> buffer;
  const View<float> jets(buffer->reserve(table.size()), table);
  stream_jet({image, levels, sigma, options.order}, SiteSink(halves, sigma, options.order, jets),
             execution);

  const auto paint = [&](Index site, View<const float> icon) {
    const int odd = site < halves[0].size() ? 0 : 1;
    const double level = levels.mean + levels.scale * jets(site, 0);
    for_cell(halves[odd], halves[1 - odd], site - odd * halves[0].size(),
             [&](Index y, Index x, Index down, Index across) {
               out(y, x) =
                   static_cast<float>(level + levels.scale * icon(radius + down, radius + across));
             });
  };
  for_icons(jets, sigma, options.norm, execution, std::cref(paint));
}

}  // namespace striate
