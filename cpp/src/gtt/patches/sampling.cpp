// Patches from random places in a quad tree.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "gtt/patches/kernels.hpp"
#include "gtt/patches/shapes.hpp"
#include "gtt/tables.hpp"
#include "runtime/parallel.hpp"
#include "runtime/random.hpp"
#include "runtime/require.hpp"

namespace striate {
namespace {

constexpr Index kPatchesPerTask = 512;
// Keeps samples off the last row and column, with room for float32's rounding.
constexpr double kSlack = 0.1;
constexpr double kLongestReach = 100;
// Fainter patches are flat: their strength would have no inverse in float32.
constexpr float kFaintestPatch = 1e-18F;

// Draws patches, each from its own stream of random numbers.
class Sampler {
 public:
  Sampler(std::span<const View<const float>> levels, const PatchBasis& basis, std::uint64_t seed,
          Index count)
      : levels_(levels), seed_(seed), terms_(basis.order == 1 ? 3 : kPatchJetTerms) {
    const Index samples = basis.offsets.columns;
    require_within("order", basis.order, 1, 2);
    require(basis.offsets.rows == 2 && samples <= kMaxPatchSamples &&
                basis.filters.shape() == Shape{kPatchJetTerms, samples} &&
                basis.projection.rows == samples && basis.projection.columns <= samples,
            "the basis needs 2 rows of offsets, 6 filters and a projection, for at most ",
            kMaxPatchSamples, " samples");
    for (Index i = 0; i < samples; ++i) {
      const double reach = std::hypot(basis.offsets(0, i), basis.offsets(1, i));
      require_within("a sample's distance from the centre", reach, 0, kLongestReach);
      margin_ = std::max(margin_, reach + kSlack);
    }
    offsets_ = padded(basis.offsets, {2, kMaxPatchSamples});
    filters_ = padded(basis.filters, {kPatchJetTerms, kMaxPatchSamples});
    projection_ = padded(basis.projection, {kMaxPatchSamples, kMaxPatchSamples});

    std::vector<double> areas{0};
    for (const View<const float>& level : levels) {
      require(std::abs(level.stride) <= 4 * kMaxSide, "the rows of a level are too far apart");
      areas.push_back(areas.back() + room(level.rows) * room(level.columns));
    }
    require(areas.back() > 0, "the image is too small for a patch: each side needs ",
            std::floor(2 * margin_) + 2, " pixels");
    starts_ = share_draws(areas, count);
  }

  [[nodiscard]] PaddedBasis basis() const {
    return {offsets_.data(), filters_.data(), projection_.data()};
  }

  [[nodiscard]] Index level_of(Index patch) const {
    return std::ranges::upper_bound(starts_, patch) - starts_.begin() - 1;
  }

  // x and y in its level.
  [[nodiscard]] std::array<double, 2> centre(Index patch) const {
    const View<const float>& level = levels_[level_of(patch)];
    Random random(seed_, patch);
    const double x = margin_ + room(level.columns) * random.uniform();
    return {x, margin_ + room(level.rows) * random.uniform()};
  }

  [[nodiscard]] PlacedPatch upright(Index patch) const {
    const View<const float>& level = levels_[level_of(patch)];
    const auto [x, y] = centre(patch);
    const auto left = static_cast<Index>(x - margin_);
    const auto top = static_cast<Index>(y - margin_);
    PlacedPatch placed{};
    placed.corner = &level(top, left);
    placed.stride = static_cast<std::int32_t>(level.stride);
    placed.base = level(std::lround(y), std::lround(x));
    placed.x = static_cast<float>(x - static_cast<double>(left));
    placed.y = static_cast<float>(y - static_cast<double>(top));
    turn(placed, {1, 0, 0, 1});
    return placed;
  }

  // Measures the patch along these axes. Its row becomes 0, or −1 if it is flat or clipped.
  void turn(PlacedPatch& patch, const std::array<float, 4>& axes) const {
    patch.ux = axes[0];
    patch.uy = axes[1];
    patch.vx = axes[2];
    patch.vy = axes[3];
    dispatch<PatchKernels>([&](auto k) { k.measure(basis(), patch); });
    const float* derivatives = patch.jet + 1;
    patch.strength =
        std::sqrt(std::inner_product(derivatives, derivatives + terms_ - 1, derivatives, 0.0F));
    patch.row = patch.strength > kFaintestPatch && std::isfinite(patch.strength) ? 0 : -1;
  }

 private:
  [[nodiscard]] double room(Index side) const {
    return std::max(static_cast<double>(side - 1) - 2 * margin_, 0.0);
  }

  std::span<const View<const float>> levels_;
  std::uint64_t seed_;
  Index terms_;
  double margin_ = kSlack;
  Buffer<float> offsets_;
  Buffer<float> filters_;
  Buffer<float> projection_;
  std::vector<Index> starts_;
};

// Draws the patches. choose(patch) gives each usable one its cell, or drops it.
template <class Choose>
PatchCounts draw(const Sampler& sampler, std::span<PlacedPatch> patches, Index cells,
                 const Execution& execution, const Choose& choose) {
  for_runs(std::ssize(patches), kPatchesPerTask, execution, [&](Index first, Index last, int) {
    for (Index i = first; i < last; ++i) {
      patches[i] = sampler.upright(i);
      if (patches[i].row == 0) choose(patches[i]);
    }
  });
  std::vector<Index> starts = assign_rows(patches, cells);
  const Index usable = starts.back();
  const auto clipped = [](const PlacedPatch& patch) { return std::isnan(patch.strength); };
  return {usable, std::ranges::count_if(patches, clipped), std::move(starts)};
}

}  // namespace

PatchCounts sample_patch_jets(std::span<const View<const float>> levels, const PatchBasis& basis,
                              std::uint64_t seed, View<float> jets, const Execution& execution) {
  require(jets.columns == kPatchJetTerms, "a patch's jet has 6 terms, not ", jets.columns);
  const Sampler sampler(levels, basis, seed, jets.rows);
  const Buffer<PlacedPatch> buffer(jets.rows);
  const std::span patches(buffer.data(), jets.rows);
  PatchCounts counts = draw(sampler, patches, 1, execution, [](PlacedPatch&) {});
  for (const PlacedPatch& patch : patches) {
    if (patch.row < 0) continue;
    std::ranges::copy(patch.jet, jets.row(patch.row));
    jets(patch.row, 0) += patch.base;
  }
  return counts;
}

// Each patch is read once more for its coordinates, when its row is known. That is cheaper than
// holding the samples in between.
PatchCounts sample_patches(std::span<const View<const float>> levels, const PatchBasis& basis,
                           const PatchCells& cells, std::uint64_t seed, const PatchOutputs& out,
                           const Execution& execution) {
  const Index count = out.coordinates.rows;
  require_cells(cells);
  require(
      out.coordinates.columns == basis.projection.columns && out.frames.shape() == Shape{count, 6},
      "the outputs need one row for each patch");
  const Sampler sampler(levels, basis, seed, count);
  const Buffer<PlacedPatch> buffer(count);
  const std::span patches(buffer.data(), count);
  const auto align = [&](PlacedPatch& patch) {
    const PlacedShape placed(patch.jet);
    const Index cell = cell_of(cells, placed.shape);
    sampler.turn(patch, placed.axes_toward(cells.centres[cell]));  // it may now touch a NaN
    if (patch.row == 0) patch.row = cell;
  };
  PatchCounts counts = draw(sampler, patches, std::ssize(cells.centres), execution, align);

  for_runs(count, kPatchesPerTask, execution, [&](Index first, Index last, int) {
    dispatch<PatchKernels>([&](auto k) {
      k.project(sampler.basis(), &patches[first], last - first, out.coordinates);
    });
    for (Index i = first; i < last; ++i) {
      const PlacedPatch& patch = patches[i];
      if (patch.row < 0) continue;
      const auto [x, y] = sampler.centre(i);
      const double frame[] = {x, y, patch.ux, patch.uy, patch.vx, patch.vy};
      const auto level = static_cast<int>(sampler.level_of(i));
      std::ranges::transform(frame, out.frames.row(patch.row), [=](double value) {
        return static_cast<float>(std::ldexp(value, level));
      });
    }
  });
  return counts;
}

}  // namespace striate
