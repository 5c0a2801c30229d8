#include "target/distinctness/scenery.hpp"

#include <Eigen/LU>
#include <algorithm>
#include <cmath>
#include <numbers>

#include "runtime/parallel.hpp"
#include "target/distinctness/density_kernels.hpp"

namespace striate::target {
namespace {

// The side of a parcel, and the spacing of patches, in target radii.
constexpr double kParcelSide = 4;
constexpr double kPatchSpacing = 1;
// Colours merge within cells that are this many of a plot's standard deviations wide at the mean
// colour. Cells widen away from it, so that kPaletteCells on each axis hold every colour.
constexpr float kCellWidth = 0.4F;
constexpr int kPaletteCells = 48;

Index count_along(Index length, double spacing) {
  return std::max<Index>(std::lround(length / spacing), 1);
}

// Assigns the surround's pixels to parcels, and describes each plot.
void lay_parcels(Scenery& scenery, const Marks& surround, double radius,
                 const Execution& execution) {
  const Shape shape = surround.shape();
  const Shape grid{count_along(shape.rows, kParcelSide * radius),
                   count_along(shape.columns, kParcelSide * radius)};
  // The first pixel of plot i, rounded so that the plots mirror exactly.
  const auto border = [](Index i, Index parcels, Index length) {
    const Index count = kPlotsAcross * parcels;
    return 2 * i <= count ? i * length / count : length - (count - i) * length / count;
  };
  scenery.parcels = Plane<Parcel>(grid);
  parallel_for(grid.size(), execution, [&](Index parcel, int) {
    for (Index plot = 0; plot < kPlotsAcross * kPlotsAcross; ++plot) {
      const Index row = parcel / grid.columns * kPlotsAcross + plot / kPlotsAcross;
      const Index column = parcel % grid.columns * kPlotsAcross + plot % kPlotsAcross;
      const Spot first{border(row, grid.rows, shape.rows),
                       border(column, grid.columns, shape.columns)};
      const Spot end{border(row + 1, grid.rows, shape.rows),
                     border(column + 1, grid.columns, shape.columns)};
      if (!first.within(shape)) continue;
      GroundSums sums(scenery.looks(first.y, first.x));
      for (Index y = first.y; y < end.y; ++y) {
        for (Index x = first.x; x < end.x; ++x) {
          if (surround(y, x) == 0) continue;
          scenery.entries(y, x).parcel = static_cast<std::int32_t>(parcel);
          sums.add(scenery.looks(y, x), 1);
        }
      }
      scenery.parcels[parcel][plot] = sums.ground();
    }
  });
}

// Writes each pixel's cell of colour space in place of its palette entry. The cells are sized by
// the variation within plots, so that a bright sky does not coarsen the colours of the ground.
void find_cells(Scenery& scenery, const Execution& execution) {
  float pixels = 0;
  Eigen::Vector3f sum = Eigen::Vector3f::Zero();
  Eigen::Matrix3f covariance = Eigen::Matrix3f::Zero();
  for (Index i = 0; i < scenery.parcels.size(); ++i) {
    for (const Ground& plot : scenery.parcels[i]) {
      pixels += plot.pixels;
      sum += plot.pixels * plot.mean;
      covariance += plot.pixels * plot.covariance;
    }
  }
  const Whitening whitening(sum / pixels, covariance / pixels, kCellWidth);
  Eigen::Matrix<float, 4, 3> matrix = Eigen::Matrix<float, 4, 3>::Zero();
  matrix.topRows<3>() = whitening.matrix().topLeftCorner<3, 3>();
  const Eigen::Vector3f mean = whitening.mean().head<3>();
  const Shape shape = scenery.looks.shape();
  for_rows(shape, execution, [&](Index y, int) {
    constexpr float kHalf = (kPaletteCells - 1) / 2.F;
    for (Index x = 0; x < shape.columns; ++x) {
      const Eigen::Array4f white = matrix * (scenery.looks(y, x).head<3>().matrix() - mean);
      const Eigen::Array4i cell = (kHalf * white / (white.abs() + kHalf) + kHalf).cast<int>();
      scenery.entries(y, x).colour = (cell[0] * kPaletteCells + cell[1]) * kPaletteCells + cell[2];
    }
  });
}

// Each cell that has a pixel becomes one colour: the mean of its pixels of the surround, if any.
void make_palette(Scenery& scenery) {
  List<std::int32_t> colour_of_cell(Index{kPaletteCells} * kPaletteCells * kPaletteCells, -1);
  List<Eigen::Array4f> firsts;
  List<Eigen::Array4f> sums;  // of the differences from the first pixel, and then their number
  for (Index i = 0; i < scenery.entries.size(); ++i) {
    Scenery::Entry& entry = scenery.entries[i];
    std::int32_t& colour = colour_of_cell[entry.colour];
    Eigen::Array4f terms = scenery.looks[i].head<4>();
    if (colour < 0) {
      colour = static_cast<std::int32_t>(sums.size());
      firsts.push_back(terms);
      sums.emplace_back(Eigen::Array4f::Zero());
    }
    entry.colour = colour;
    terms -= firsts[colour];
    terms[3] = 1;
    if (entry.parcel >= 0) sums[colour] += terms;
  }
  scenery.palette = blank_points(kColourAxes, std::ssize(sums));
  for (Index i = 0; i < std::ssize(sums); ++i) {
    for (int c = 0; c < kColourAxes; ++c) {
      scenery.palette(c, i) = firsts[i][c] + sums[i][c] / std::max(sums[i][3], 1.F);
    }
  }
  scenery.parcel_colours = Plane<float>({scenery.parcels.size(), scenery.palette.shape().columns});
  for (Index i = 0; i < scenery.entries.size(); ++i) {
    const Scenery::Entry entry = scenery.entries[i];
    if (entry.parcel >= 0) scenery.parcel_colours(entry.parcel, entry.colour) += 1;
  }
}

void cut_patches(Scenery& scenery, const Marks& clear, double radius, const Execution& execution) {
  const Shape shape = clear.shape();
  // An even number of evenly spaced centres, so that they mirror exactly.
  const auto count = [&](Index length) {
    return 2 * count_along(length - static_cast<Index>(radius), 2 * kPatchSpacing * radius);
  };
  const auto centre = [&](Index i, Index total, Index length) {
    const double inset = std::min(radius, (length - 1) / 2.0);
    const Index nearest = std::min(i, total - 1 - i);
    const Index offset = std::lround(inset + (length - 1 - 2 * inset) * nearest / (total - 1));
    return i == nearest ? offset : length - 1 - offset;
  };
  const Shape lattice{count(shape.rows), count(shape.columns)};
  const Shape grid = scenery.parcels.shape();
  scenery.patches.resize(lattice.size());
  scenery.patch_points = blank_points(kPatchAxes, lattice.size());
  const double reach = radius - 0.4;  // as far as a disc covers whole pixels
  const auto rows = static_cast<Index>(reach);
  List<Index> half_widths;
  for (Index y = -rows; y <= rows; ++y) {
    half_widths.push_back(static_cast<Index>(std::sqrt(reach * reach - y * y)));
  }

  for_runs(lattice.size(), 64, execution, [&](Index first, Index last, int) {
    for (Index i = first; i < last; ++i) {
      const Spot at{centre(i / lattice.columns, lattice.rows, shape.rows),
                    centre(i % lattice.columns, lattice.columns, shape.columns)};
      Look sum = Look::Zero();
      Index pixels = 0;
      for (Index y = std::max<Index>(at.y - rows, 0); y < std::min(at.y + rows + 1, shape.rows);
           ++y) {
        const Index half = half_widths[y - at.y + rows];
        const Index end = std::min(at.x + half + 1, shape.columns);
        for (Index x = std::max<Index>(at.x - half, 0); x < end; ++x) {
          if (clear(y, x) == 0) continue;
          sum += scenery.looks(y, x);
          ++pixels;
        }
      }
      const Look mean = sum / static_cast<float>(std::max<Index>(pixels, 1));
      describe_patch(mean, scenery.patch_points, i);
      // The mean of a sliver is noisy, so it counts for very little.
      const double share = pixels / (std::numbers::pi * reach * reach);
      const Index parcel = (2 * at.y + 1) * grid.rows / (2 * shape.rows) * grid.columns +
                           (2 * at.x + 1) * grid.columns / (2 * shape.columns);
      scenery.patches[i] = {at, parcel, static_cast<float>(share * share * share + 1e-12)};
    }
  });
}

double clutter_of(const Plane<Look>& looks, const Marks& clear) {
  Eigen::Array<double, kFeatureCount, 1> mean = decltype(mean)::Zero();
  Index pixels = 0;
  for (Index y = 0; y < clear.shape().rows; ++y) {
    Look sum = Look::Zero();
    for (Index x = 0; x < clear.shape().columns; ++x) {
      if (clear(y, x) == 0) continue;
      sum += looks(y, x);
      ++pixels;
    }
    mean += sum.cast<double>();
  }
  mean /= static_cast<double>(pixels);
  // Edges that all run one way, as in bark or grass, are easy to look past.
  const double aligned = std::hypot(mean[kGrain], mean[kGrain + 1]) / (mean[kFineEdges] + 1e-9);
  return (std::max(1 - aligned, 0.0) * mean.segment<3>(kFineEdges) / kFaintEdge).log1p().mean();
}

}  // namespace

Ground GroundSums::ground() const {
  Ground ground;
  if (weight_ == 0) return ground;
  const Eigen::Vector4f offset = sums_ / weight_;
  ground.pixels = weight_;
  ground.mean = (origin_ + offset).head<3>();
  ground.covariance += (products_ / weight_ - offset * offset.head<3>().transpose()).topRows<3>();
  ground.volume = ground.covariance.determinant();
  ground.roughness = std::log(std::max(origin_[3] + offset[3], 0.F) + kFaintEdge);
  return ground;
}

void describe_patch(const Look& mean, Points& points, Index column) {
  const float fine = mean[kFineEdges] + kFaintEdge;
  points(0, column) = kPatternGain * std::log(fine);
  points(1, column) = kPatternGain * std::log(mean[kCoarseEdge] + kFaintEdge);
  for (int k = 0; k < 2; ++k) points(2 + k, column) = kPatternGain * mean[kGrain + k] / fine;
  for (int c = 0; c < kColourAxes; ++c) points(kPatternAxes + c, column) = mean[kColour + c];
}

Scenery::Scenery(Plane<Look> all_looks, const Marks& surround, const Marks& clear, double radius,
                 const Execution& execution)
    : looks(std::move(all_looks)),
      entries(looks.shape(), {0, -1}),
      clutter(clutter_of(looks, clear)) {
  lay_parcels(*this, surround, radius, execution);
  find_cells(*this, execution);
  make_palette(*this);
  cut_patches(*this, clear, radius, execution);
}

}  // namespace striate::target
