// A large image in overlapping tiles, by the steps of striate/congruency_parts.hpp.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "filters/phase/sweep.hpp"
#include "image/pixels.hpp"
#include "image/plane.hpp"
#include "image/rectangles.hpp"
#include "runtime/parallel.hpp"
#include "runtime/require.hpp"
#include "striate/spectrum.hpp"

namespace striate {
namespace {

// The least radius outside which lies no more than `error` of the summed magnitude.
Index radius_holding(View<const std::complex<float>> response, double error) {
  const Index middle = response.rows / 2;
  List<double> rings(2 * middle);
  for (Index y = 0; y < response.rows; ++y) {
    for (Index x = 0; x < response.columns; ++x) {
      const Index squared = (y - middle) * (y - middle) + (x - middle) * (x - middle);
      rings[static_cast<Index>(std::sqrt(squared))] += std::sqrt(std::norm(response(y, x)));
    }
  }
  double allowed = error * std::accumulate(rings.begin(), rings.end(), 0.0);
  Index radius = std::ssize(rings);
  for (; radius > 1 && rings[radius - 1] <= allowed; --radius) allowed -= rings[radius - 1];
  return radius;
}

// A multiple of the block with no prime factor over 5, which is quick to transform.
Index quick_length(Index least) {
  for (Index length = round_up(least, kLevelsBlock);; length += kLevelsBlock) {
    Index rest = length;
    for (const Index prime : {2, 3, 5}) {
      while (rest % prime == 0) rest /= prime;
    }
    if (rest == 1) return length;
  }
}

// How one axis is cut. All windows have one length, so that they share a plan.
class TiledAxis {
 public:
  TiledAxis(Index length, Index longest, Index halo, bool wraps)
      : length_(length), window_(length), step_(length) {
    if (length <= longest) return;
    // Where the image is mirrored, its two ends need no halo.
    const Index covered = wraps ? length : length - 2 * halo;
    const Index tiles = ceil_div(covered, longest - 2 * halo);
    window_ = std::min(length, quick_length(ceil_div(covered, tiles) + 2 * halo));
    if (window_ == length) return;
    step_ = window_ - 2 * halo;
    count_ = ceil_div(covered, step_);
    halo_ = halo;
    wraps_ = wraps;
  }

  [[nodiscard]] Index count() const { return count_; }
  [[nodiscard]] Index window() const { return window_; }
  [[nodiscard]] Index window_start(Index i) const {
    return wraps_ ? i * step_ - halo_ : std::min(i * step_, length_ - window_);
  }
  [[nodiscard]] Index core_start(Index i) const {
    if (i == count_) return length_;
    return wraps_ || i == 0 ? i * step_ : i * step_ + halo_;
  }

 private:
  Index length_;
  Index window_;
  Index step_;
  Index count_ = 1;
  Index halo_ = 0;
  bool wraps_ = false;
};

struct Tiling {
  TiledAxis y;
  TiledAxis x;

  [[nodiscard]] Shape window() const { return {y.window(), x.window()}; }
};

Tiling tiling_for(const LogGaborBank& bank, Shape shape, Index tile_above,
                  const Execution& execution) {
  require(tile_above > 0, "tile_above is ", tile_above, "; it must be positive");
  Index halo = 0;
  Index longest = kMaxSide;
  if (shape.size() > tile_above) {
    // Smaller tiles leave room for the larger maps, but a halo must not dwarf its core.
    halo = round_up(phase_halo(bank, kTileError, longer(shape), execution), kLevelsBlock);
    longest = std::max(static_cast<Index>(std::sqrt(tile_above / 3)), 4 * halo);
  }
  const bool wraps = bank.boundary == Boundary::periodic;
  return {{shape.rows, longest, halo, wraps}, {shape.columns, longest, halo, wraps}};
}

// A window of the image, which is copied to `room` if it wraps round the image's border.
Image window_of(const Image& image, const Region& window, Buffer<double>& room,
                const Execution& execution) {
  const auto [rows, columns] = image.shape;
  if (window.top >= 0 && window.left >= 0 && bottom(window) <= rows && right(window) <= columns) {
    return cropped(image, window);
  }
  const View<double> copy(room.reserve(window.shape.size()), window.shape);
  const Index left = (window.left + columns) % columns;
  const Index before_wrap = std::min(copy.columns, columns - left);
  for_rows(window.shape, execution, [&](Index y, int) {
    const Index source = (window.top + y + rows) % rows;
    read_grey(image, source, left, before_wrap, copy.row(y));
    read_grey(image, source, 0, copy.columns - before_wrap, copy.row(y) + before_wrap);
  });
  return copy;
}

// Calls use(part, core) for each tile; `core` is the part's place in the image.
template <class Use>
void for_tiles(const Tiling& tiling, const Image& image, const PhaseLevels& levels,
               const Execution& execution, const Use& use) {
  const auto& [y, x] = tiling;
  Buffer<double> room;
  for (Index i = 0; i < y.count(); ++i) {
    for (Index j = 0; j < x.count(); ++j) {
      const Region window{y.window_start(i), x.window_start(j), tiling.window()};
      const Region core{
          y.core_start(i),
          x.core_start(j),
          {y.core_start(i + 1) - y.core_start(i), x.core_start(j + 1) - x.core_start(j)}};
      const Region within{core.top - window.top, core.left - window.left, core.shape};
      use(ImagePart{window_of(image, window, room, execution), within, levels}, core);
    }
  }
}

}  // namespace

// The impulse is a 2 x 2 square, which has no power at the Nyquist frequency. A filter that is cut
// off there rings without end, but only for a pattern that alternates from pixel to pixel.
Index phase_halo(const LogGaborBank& bank, double error, Index most, const Execution& execution) {
  validate(bank);
  require_within("error", error, 1e-4, 0.1);
  constexpr Index kLargestProbe = 4096;
  LogGaborBank wrapped = bank;
  wrapped.boundary = Boundary::periodic;
  for (Index side = 256; side <= kLargestProbe; side *= 2) {
    Plane<float> impulse({side, side});
    for (Index i = 0; i < 4; ++i) impulse(side / 2 - i / 2, side / 2 - i % 2) = 1;
    const Spectrum spectrum(BankPlan(wrapped, impulse.shape(), execution), impulse.view(),
                            execution);
    // Filters of other orientations are turned copies. A probe is trusted out to 3/8 of its side.
    Plane<std::complex<float>> response(impulse.shape());
    const Index trusted = 3 * side / 8;
    Index halo = 0;
    for (int scale = bank.scales() - 1; scale >= 0 && halo <= trusted; --scale) {
      spectrum.response(scale * bank.orientations, response.view(), execution);
      halo = std::max(halo, radius_holding(response.view(), error));
    }
    if (halo <= trusted || most <= trusted) return std::min(halo, most);
  }
  return most;
}

Index phase_bytes(const LogGaborBank& bank, Shape shape, Index tile_above) {
  require_image_shape(shape);
  constexpr Index kPlanBytes = 8;  // for each pixel, as are the next
  constexpr Index kEngineBytes = 32;
  const Index own = Index{sizeof(float)} * (4 * (bank.scales() - 1) + kCongruencySums);
  const Shape window = tiling_for(bank, shape, tile_above, {.threads = 1}).window();
  return kPlanBytes * shape.size() + (kEngineBytes + own) * window.size();
}

void sweep_image(const BankPlan& plan, const Image& image, const Spectrum* known,
                 const NoiseRule& noise, Index tile_above, const PhaseMeasure& measure,
                 const Execution& execution) {
  const LogGaborBank& bank = plan.bank();
  const Shape shape = plan.shape();
  require(image.shape == shape, "the image is ", image.shape, ", but the plan is for ", shape);
  const PhaseLevels levels = phase_levels(image, noise.mask, execution);
  const Tiling tiling = tiling_for(bank, shape, tile_above, execution);
  if (tiling.window() == shape) {
    return sweep_part(plan, {image, {0, 0, shape}, levels}, known, noise, measure, 0, 0, execution);
  }

  const BankPlan tile_plan(bank, tiling.window(), execution);
  List<double> thresholds(noise.fixed.begin(), noise.fixed.end());
  if (thresholds.empty()) {
    Plane<std::int64_t> counts({bank.orientations, kNoiseBins});
    for_tiles(tiling, image, levels, execution, [&](const ImagePart& part, const Region& core) {
      const Mask mask = noise.mask.data == nullptr ? Mask{} : cropped(noise.mask, core);
      tally_noise(tile_plan, part, mask, counts.view(), execution);
    });
    thresholds.resize(bank.orientations);
    noise_thresholds(bank, levels, counts.view(), noise.k, thresholds);
  }
  const NoiseRule shared{noise.k, {}, thresholds, noise.used};
  for_tiles(tiling, image, levels, execution, [&](const ImagePart& part, const Region& core) {
    sweep_part(tile_plan, part, nullptr, shared, measure, core.top, core.left, execution);
  });
}

}  // namespace striate
