#include "gtt/icons/sites.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "gtt/icons/basis.hpp"
#include "image/blend.hpp"
#include "runtime/parallel.hpp"

namespace striate {
namespace {

// Beyond this many sigmas, even the fourth derivative has under 1e-5 of its peak.
constexpr double kReach = 6;

// Every `every`th from the `first`, of places `step` apart that run on until one meets the border.
std::vector<Index> spaced(Index size, double start, double step, Index first = 0, Index every = 1) {
  std::vector<Index> places;
  for (Index i = 0, place = -1; place < size - 1; ++i) {
    place = std::min<Index>(std::llrint(start + step * static_cast<double>(i)), size - 1);
    if (i % every == first) places.push_back(place);
  }
  return places;
}

struct SiteWorkspace {
  double sigma = 0;
  int order = 0;
  Buffer<float> filters;
  Buffer<float> pixels;
  Buffer<float> rows;
  Buffer<const float*> sources;

  View<const float> design(double scale, int highest, Index side) {
    const Shape shape{kIconFilters, round_up(side, kMaxLanes)};
    const View<float> taps(filters.reserve(shape.size()), shape);
    if (sigma == scale && order == highest) return taps;
    sigma = 0;  // until all is ready
    const std::vector<double> weights = centre_filters(scale, highest, side);
    for (Index n = 0; n < kIconFilters; ++n) {
      for (Index x = 0; x < shape.columns; ++x) {
        taps(n, x) = x < side ? static_cast<float>(weights[n * side + x]) : 0;
      }
    }
    sigma = scale;
    order = highest;
    return taps;
  }
};

}  // namespace

Marked::Marked(std::vector<Index> chosen, Index size) : places(std::move(chosen)), nearest(size) {
  starts.reserve(places.size() + 1);
  for (Index i = 0; i < std::ssize(places); ++i) {
    const Index end = i + 1 < std::ssize(places) ? (places[i] + places[i + 1]) / 2 + 1 : size;
    std::fill(nearest.begin() + starts.back(), nearest.begin() + end, places[i]);
    starts.push_back(end);
  }
}

HalfGrid::HalfGrid(Shape image, double distance, int parity)
    : down(spaced(image.rows, 0, distance * std::numbers::sqrt3 / 2, parity, 2), image.rows),
      across(spaced(image.columns, parity * distance / 2, distance), image.columns) {}

void site_jets(const Image& image, const Survey& levels, const HexagonalGrid& grid, double sigma,
               int order, View<float> jets, const Execution& execution) {
  const Lease<SiteWorkspace> workspace;
  const auto radius = static_cast<Index>(std::ceil(kReach * sigma));
  const Index side = 2 * radius + 1;
  const View<const float> filters = workspace->design(sigma, order, side);
  const Index rows = image.shape.rows;
  const Index columns = image.shape.columns;
  const Index stride = round_up(columns, kMaxLanes);
  const View<float> pixels(workspace->pixels.reserve(rows * stride), image.shape, stride);
  for_rows(image.shape, execution,
           [&](Index y, int) { read_row(image, y, levels, pixels.row(y)); });

  const int workers = worker_count(execution);
  const Shape each{kIconFilters, columns + filters.columns};
  const Stack<float> filtered(workspace->rows.reserve(workers * each.size()), workers, each);
  std::fill_n(filtered.first.data, workers * each.size(), 0.0F);
  const View<const float*> sources(workspace->sources.reserve(workers * side), {workers, side});
  const Index count = std::ssize(grid[0].down.places) + std::ssize(grid[1].down.places);
  for_rows({count, side * columns}, execution, [&](Index row, int worker) {
    const HalfGrid& half = grid[row % 2];
    const Index y = half.down.places[row / 2];
    for (Index k = 0; k < side; ++k)
      sources(worker, k) = pixels.row(mirrored(y + k - radius, rows));
    for (int n = 0; n <= order; ++n) {
      float* inside = filtered[worker].row(n) + radius;
      dispatch<BlendKernels>([&](auto k) {
        k.blend(sources.row(worker), filters.row(n), side, pixels.columns, inside);
      });
      mirror_ends(inside, pixels.columns, radius);
    }
    Index site = row % 2 * grid[0].size() + row / 2 * half.columns();
    for (const Index x : half.across.places) {
      float jet[kMaxLanes];
      dispatch<SiteKernels>([&](auto k) { k.measure({filtered[worker], filters}, x, jet); });
      std::copy_n(jet, jets.columns, jets.row(site++));
    }
  });
}

}  // namespace striate
