// Regions: places of one texture and colour, under a cost for the length of their borders. That is
// the piecewise constant model of Mumford and Shah, with soft memberships.
#include <cmath>
#include <limits>

#include "image/row_kernels.hpp"
#include "rgff/fits.hpp"
#include "rgff/kernels.hpp"
#include "runtime/linear.hpp"
#include "runtime/parallel.hpp"
#include "striate/patterns.hpp"

namespace striate::rgff {
namespace {

constexpr int kFirstRegions = 10;  // found before any are merged
constexpr float kLeastArea = 2;    // in cells; a smaller region has withered
constexpr float kCohesion = 6;  // the log odds that a cell gains from neighbours of its own region
constexpr double kNeighbourhood = 1.2;  // as a sigma, in cells
constexpr float kBaseLength = 10;  // added to each border, so that far-off regions can also merge

// Log energies, and the square roots of the palette's shares: in both, chance variation hardly
// depends on the level. A coarse filter has few independent values in a cell, so it counts less.
// Powers far below what is usual at their scale are all alike.
Matrix describe_cells(const CellMeans& means, const LogGaborBank& bank) {
  Matrix features = means.power;
  const auto cells = static_cast<float>(features.columns());
  for (Index first = 0; first < bank.filters(); first += bank.orientations) {
    float usual = 0;  // at this scale
    for (Index f = first; f < first + bank.orientations; ++f) usual += total(features[f]);
    usual /= cells * static_cast<float>(bank.orientations);
    for (Index f = first; f < first + bank.orientations; ++f) {
      dispatch<RowKernels>([&](auto k) {
        k.logarithm(features[f].data(), 0.3F * usual + 0.01F, features.columns());
      });
      multiply(features[f], 0.35F * std::pow(relative_wavelength(bank, f), -0.75F));
    }
  }
  for (Index bin = 0; bin < means.palette.rows(); ++bin) {
    if (total(means.palette[bin]) < 1e-4F * cells) continue;
    features.append(means.palette[bin]);
    for (float& share : features[features.rows() - 1]) share = std::sqrt(std::max(share, 0.F));
  }
  for (Index i = 0; i < features.rows(); ++i) {
    const float mean = total(features[i]) / cells;
    for (float& value : features[i]) value -= mean;
  }
  return features;
}

// Puts features in units of how they vary within one surface, which is judged from the differences
// between cells that lie two apart. The covariance is shrunk halfway to a sphere.
Matrix whitened(const Matrix& features, Shape cells) {
  const Index size = features.rows();
  const Index down = std::max<Index>(cells.rows - 2, 0) * cells.columns;
  const Index across = std::max<Index>(cells.columns - 2, 0);
  Matrix steps(size, down + cells.rows * across);
  for (Index i = 0; i < size; ++i) {
    const float* values = features[i].data();
    float* out = steps[i].data();
    out = std::transform(values, values + down, values + features.columns() - down, out,
                         std::minus());
    for (const float* row = values; across > 0 && row < values + features.columns();
         row += cells.columns) {
      out = std::transform(row, row + across, row + 2, out, std::minus());
    }
  }
  Matrix covariance = row_products(steps, steps);
  const auto pairs = static_cast<float>(2 * std::max<Index>(steps.columns(), 1));
  float trace = 0;
  for (Index i = 0; i < size; ++i) {
    for (float& value : covariance[i]) value /= pairs;
    trace += covariance[i][i];
  }
  // The constant keeps a perfectly even texture from magnifying its rounding errors.
  for (Index i = 0; i < size; ++i) covariance[i][i] += trace / static_cast<float>(size) + 4e-4F;
  invert_cholesky(covariance.view());
  return product(covariance, features);
}

class Partition {
 public:
  // The higher the `temperature`, the more evidence two regions need to stay apart.
  Partition(Matrix features, Shape cells, float temperature, const Execution& execution)
      : features_(std::move(features)),
        smooth_(blurred(features_, cells, 2)),
        cells_(cells),
        temperature_(temperature),
        members_(1, cells.size()),
        execution_(execution) {
    std::ranges::fill(members_[0], 1.F);
  }

  [[nodiscard]] Index size() const { return members_.rows(); }
  [[nodiscard]] const Matrix& members() const { return members_; }

  // Halves the region that varies most along one direction of the smoothed features. Power
  // iteration finds every region's direction at once, starting from its outlying cells.
  void split() {
    const Matrix centres = means_of(smooth_);
    Matrix scores = product(centres, smooth_);
    List<float> lengths(smooth_.columns());
    for (Index i = 0; i < smooth_.rows(); ++i) {
      for (Index c = 0; c < smooth_.columns(); ++c) lengths[c] += smooth_[i][c] * smooth_[i][c];
    }
    for (Index k = 0; k < size(); ++k) {
      for (Index c = 0; c < smooth_.columns(); ++c) scores[k][c] = lengths[c] - 2 * scores[k][c];
    }
    List<float> spreads(size());
    for (int round = 0; round < 5; ++round) {
      centre_within_regions(scores);
      Matrix directions = row_products(scores, smooth_);
      for (Index k = 0; k < size(); ++k) {
        spreads[k] = std::sqrt(dot(directions[k], directions[k]));
        multiply(directions[k], 1 / (spreads[k] + 1e-12F));
      }
      scores = product(directions, smooth_);
    }
    centre_within_regions(scores);
    const Index widest = std::ranges::max_element(spreads) - spreads.begin();
    const float deviation = std::sqrt(spreads[widest] / area(widest)) + 1e-12F;
    const float soft = 0.3F * deviation;  // cells near the middle go partly to each half
    members_.resize(size() + 1);
    for (Index c = 0; c < members_.columns(); ++c) {
      const float score = scores[widest][c];
      members_[size() - 1][c] =
          members_[widest][c] * (0.5F + 0.5F * score / (std::abs(score) + soft));
      members_[widest][c] -= members_[size() - 1][c];
    }
  }

  // Mean-field steps: each cell leans toward the regions that it and its neighbours resemble, and
  // toward those that its neighbours are in.
  void settle(int steps) {
    for (int step = 0; step < steps; ++step) {
      checkpoint(execution_);
      const Matrix centres = means_of(features_);
      Matrix evidence = product(centres, features_);
      for (Index k = 0; k < size(); ++k) {
        const float offset = dot(centres[k], centres[k]) / 2;
        for (Index c = 0; c < evidence.columns(); ++c) {
          evidence[k][c] = (evidence[k][c] + kCohesion * members_[k][c] - offset) / temperature_;
        }
      }
      members_ = blurred(evidence, cells_, kNeighbourhood);
      dispatch<Kernels>([&](auto k) { k.soft_maximum(members_.view()); });
    }
  }

  // Merges the two regions whose border is weakest, and returns its strength: the log likelihood
  // that is lost, for each cell of its length. A region that has withered goes first.
  float merge() {
    const Matrix centres = means_of(features_);
    const Matrix likeness = row_products(centres, centres);
    // A blur of one cell carries 0.4 of a cell across each unit of a straight border.
    const Matrix borders = row_products(members_, blurred(members_, cells_, 1));
    float weakest = std::numeric_limits<float>::infinity();
    std::pair<Index, Index> pair{0, 1};
    for (Index a = 0; a < size(); ++a) {
      for (Index b = a + 1; b < size(); ++b) {
        const float distance = likeness[a][a] + likeness[b][b] - 2 * likeness[a][b];
        const float loss = distance / 2 / (1 / area(a) + 1 / area(b));
        float strength = loss / (borders[a][b] / 0.4F + kBaseLength);
        if (std::min(area(a), area(b)) < kLeastArea) strength = -1 / (1 + std::abs(strength));
        if (strength >= weakest) continue;
        weakest = strength;
        pair = {a, b};
      }
    }
    members_.merge_rows(pair.first, pair.second);
    return weakest;
  }

  // Goes back to earlier members. If some had withered, others are divided to make up their number.
  void restore(Matrix members) {
    members_ = std::move(members);
    for (Index k = 0; k < size() && size() > 1; ++k) {
      if (area(k) >= kLeastArea) continue;
      merge();
      split();
    }
  }

 private:
  [[nodiscard]] float area(Index region) const { return total(members_[region]) + 1e-6F; }

  [[nodiscard]] Matrix means_of(const Matrix& features) const {
    Matrix means = row_products(members_, features);
    for (Index k = 0; k < size(); ++k) multiply(means[k], 1 / area(k));
    return means;
  }

  // Row k loses its mean over region k, and fades to zero outside it.
  void centre_within_regions(Matrix& maps) const {
    for (Index k = 0; k < size(); ++k) {
      const float mean = dot(maps[k], members_[k]) / area(k);
      for (float& value : maps[k]) value -= mean;
      multiply(maps[k], members_[k]);
    }
  }

  Matrix features_;
  Matrix smooth_;
  Shape cells_;
  float temperature_;
  Matrix members_;  // each region's share of each cell
  const Execution& execution_;
};

}  // namespace

RegionFit fit_regions(const CellMeans& means, const LogGaborBank& bank, std::optional<int> count,
                      const Execution& execution) {
  // Colour has more ways to differ by chance. Halves of a smoothly varying ground then flow
  // together again, where otherwise a one-pixel shift could move their border anywhere. A count
  // that was asked for must be met, however faint its borders.
  const bool coloured = means.tones.rows() > 1;
  Partition partition(whitened(describe_cells(means, bank), means.cells), means.cells,
                      coloured && !count ? 2 : 1, execution);
  while (partition.size() < std::max(kFirstRegions, count.value_or(0))) {
    partition.split();
    partition.settle(2);
  }
  partition.settle(5);

  // A border's strength grows with the width of what lies behind it, so larger grids are scaled.
  const float breadth = std::sqrt(std::max(1.F, static_cast<float>(means.cells.size()) / 1024));
  // Entry i has i + 1 regions, and the strength of the weakest border among them.
  std::vector<Matrix> partitions(partition.size());
  List<float> strengths(partition.size());
  for (Index last = partition.size() - 1; last >= 0; --last) {
    partitions[last] = partition.members();
    if (last == 0) break;
    strengths[last] = partition.merge() / breadth;
    partition.settle(3);
  }
  // Beside a strong border, faint ones matter less.
  const float enough = (coloured ? 3.3F : 2.4F) * std::cbrt(std::ranges::max(strengths));
  Index chosen = kMaxChosenPatterns - 1;
  while (chosen > 0 && strengths[chosen] <= enough) --chosen;
  const auto presence = [&](Index entry) {
    partition.restore(partitions[entry]);
    return blurred(partition.members(), means.cells, 0.7);
  };

  Matrix unasked = presence(chosen);
  Fit fit{Matrix(count ? *count : unasked.rows(), bank.filters()),
          count ? presence(*count - 1) : unasked};
  for (Index k = 0; k < partition.size(); ++k) std::ranges::fill(fit.signatures[k], 1.F);
  return {std::move(fit), std::move(unasked)};
}

}  // namespace striate::rgff
