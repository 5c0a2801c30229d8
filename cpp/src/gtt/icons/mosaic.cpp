// An image redrawn from its jets on a hexagonal grid.
#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <utility>
#include <vector>

#include "filters/jet/stream.hpp"
#include "gtt/icons/basis.hpp"
#include "gtt/icons/solver.hpp"
#include "runtime/overlap.hpp"
#include "runtime/require.hpp"
#include "runtime/scratch.hpp"

namespace striate {
namespace {

// Evenly spaced places along a line of pixels.
struct Places {
  // Of the places start, start + step, ... takes every `every`th from the `first`. They run on
  // until one meets the border.
  Places(Index size, double start, double step, Index first = 0, Index every = 1) {
    for (Index i = 0, place = -1; place < size - 1; ++i) {
      place = std::min<Index>(std::llrint(start + step * static_cast<double>(i)), size - 1);
      if (i % every == first) at.push_back(place);
    }
    nearest.resize(size);
    for (Index i = 0; i < count(); ++i) {
      const Index end = i + 1 < count() ? (at[i] + at[i + 1]) / 2 + 1 : size;
      std::fill(nearest.begin() + starts.back(), nearest.begin() + end, at[i]);
      starts.push_back(end);
    }
  }

  [[nodiscard]] Index count() const { return std::ssize(at); }
  [[nodiscard]] Index squared_gap(Index pixel) const {
    return (pixel - nearest[pixel]) * (pixel - nearest[pixel]);
  }

  std::vector<Index> at;
  std::vector<Index> nearest;    // Each pixel's nearest place; the earlier of two.
  std::vector<Index> starts{0};  // Place i is the nearest from starts[i] up to starts[i + 1].
};

// The even rows of a hexagonal grid's sites, or the odd ones, form a rectangular lattice.
struct SiteLattice {
  SiteLattice(Shape image, double distance, int parity)
      : down(image.rows, 0, distance * std::numbers::sqrt3 / 2, parity, 2),
        across(image.columns, parity * distance / 2, distance) {}

  [[nodiscard]] Index sites() const { return down.count() * across.count(); }

  // Lower for the lattice that has the pixel's nearest site. Ties go to the higher site.
  [[nodiscard]] std::pair<Index, Index> rank(Index y, Index x) const {
    return {down.squared_gap(y) + across.squared_gap(x), down.nearest[y]};
  }

  Places down;
  Places across;
};

// Keeps the jets at the sites, as rows of a table in which the even lattice comes first.
class SiteJets final : public JetSink {
 public:
  SiteJets(const std::array<SiteLattice, 2>& lattices, double sigma, int order, View<float> table)
      : lattices_(lattices), table_(table) {
    for (int n = 0; n <= order; ++n) {
      for (int j = 0; j <= n; ++j) units_[jet_index(n - j, j)] = std::pow(sigma, -n);
    }
  }

  void take(const float* const* terms, Index y, Index x, Index count) const override {
    Index first_site = 0;
    for (const auto& [down, across] : lattices_) {
      if (const auto row = std::ranges::lower_bound(down.at, y);
          row != down.at.end() && *row == y) {
        for (Index i = 0; i < across.count(); ++i) {
          if (across.at[i] < x || across.at[i] >= x + count) continue;
          float* jet = table_.row(first_site + (row - down.at.begin()) * across.count() + i);
          for (Index term = 0; term < table_.columns; ++term) {
            jet[term] = static_cast<float>(units_[term] * terms[term][across.at[i] - x]);
          }
        }
      }
      first_site += down.count() * across.count();
    }
  }

 private:
  const std::array<SiteLattice, 2>& lattices_;
  View<float> table_;
  IconJet units_{};
};

// Copies from a site's icon the pixels that are nearer to that site than to any other.
void paint_cell(const SiteLattice& own, const SiteLattice& other, Index site,
                View<const float> icon, const Survey& levels, View<float> out) {
  const Index row = site / own.across.count();
  const Index column = site % own.across.count();
  const Index top = own.down.at[row] - icon.rows / 2;
  const Index left = own.across.at[column] - icon.columns / 2;
  for (Index y = own.down.starts[row]; y < own.down.starts[row + 1]; ++y) {
    for (Index x = own.across.starts[column]; x < own.across.starts[column + 1]; ++x) {
      if (other.sites() == 0 || own.rank(y, x) < other.rank(y, x)) {
        out(y, x) = static_cast<float>(levels.mean + levels.scale * icon(y - top, x - left));
      }
    }
  }
}

}  // namespace

void iconize(const Image& image, double sigma, View<float> out, const IconOptions& options,
             const Execution& execution) {
  require_apart(image, out);
  icon_side(sigma);  // refuses a sigma that icons cannot have
  require_jet(sigma, options.order);
  require_within("spacing", options.spacing, 2, 6);  // beyond that, a cell would outgrow its icon
  const Survey levels = survey_for_values(image, execution);
  require_planes(Stack(out, 1, 0), 1, image.shape);

  const double distance = options.spacing * sigma;
  const std::array lattices{SiteLattice(image.shape, distance, 0),
                            SiteLattice(image.shape, distance, 1)};
  const Index even_sites = lattices[0].sites();
  const Shape table{even_sites + lattices[1].sites(), jet_terms(options.order)};
  const Buffer<float> memory(table.size());
  const View<float> jets(memory.data(), table);
  stream_jet({.image = image, .levels = levels, .sigma = sigma, .order = options.order},
             SiteJets(lattices, sigma, options.order, jets), execution);

  for_icons(jets, sigma, options.norm, execution, [&](Index site, View<const float> icon) {
    const int odd = site < even_sites ? 0 : 1;
    paint_cell(lattices[odd], lattices[1 - odd], site - odd * even_sites, icon, levels, out);
  });
}

}  // namespace striate
