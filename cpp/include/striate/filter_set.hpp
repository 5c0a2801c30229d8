/// \file
/// What the engine knows of a set of filters. Derive from FilterSet to run filters of your own.
///
/// Frequencies are whole numbers of cycles per period, (ky, kx). The period is the image's size,
/// or twice that under Boundary::reflect.
#pragma once

#include <complex>
#include <cstdint>

#include "striate/api.hpp"
#include "striate/view.hpp"

namespace striate {

inline constexpr int kMaxFilters = 4096;

enum class Boundary : std::uint8_t {
  reflect,   ///< Mirror to 2H x 2W, repeating the edge pixel; filter periodically; crop.
  periodic,  ///< An even side's Nyquist bin takes the mean of the gains at -1/2 and +1/2.
  mirror,    ///< As `reflect` without repeating the edge pixel, as OpenCV does. For kernels only.
};

/// What may be given up for speed.
struct Sampling {
  /// The error allowed, as a share of the largest exact response: from 1e-4 to 0.1.
  double tolerance = 1e-4;
  /// Outputs are computed only at every stride-th row and column, starting with the first.
  int stride = 1;
};

STRIATE_API void validate(const Sampling& sampling);

/// The taps of a convolution. Its origin is at (rows / 2, columns / 2).
using Kernel = View<const std::complex<double>>;

/// Signed frequencies from `low` to `high`. It includes 0, and stops at half the period.
struct Band {
  Index low = 0;
  Index high = 0;
};

/// The box outside which a filter's gain is negligible. The smaller it is, the quicker the filter.
struct Passband {
  Band y;
  Band x;
};

/// A block of frequencies in one quadrant. Its row i and column j have |ky| = y + i and
/// |kx| = x + j. It is one SIMD vector wide, so its last columns may lie past half the period.
struct FrequencyBlock {
  Index y = 0;
  Index x = 0;
  bool negative_y = false;
  bool negative_x = false;
};

/// Filters prepared for one size of image. Threads call it at the same time.
///
/// Filters are given either by real gains, through `add_gains`, or in space, through `kernel`.
class STRIATE_API FilterSet {
 public:
  FilterSet(Shape image, Boundary boundary, const Sampling& sampling = {});
  virtual ~FilterSet();

  [[nodiscard]] virtual int count() const = 0;

  /// If this is not empty, the engine needs nothing else of the filter.
  [[nodiscard]] virtual Kernel kernel(int /*filter*/) const { return {}; }

  /// Adds `weight` times the filter's gains over `block` to `sums`, which has the block's shape.
  virtual void add_gains(int /*filter*/, float /*weight*/, FrequencyBlock /*block*/,
                         View<float> /*sums*/) const {}

  /// By default, every frequency. Gains under a tenth of the tolerance may be left outside.
  [[nodiscard]] virtual Passband passband(int filter) const;

  /// The part of the passband where gains exceed the square root of the tolerance; by default, all
  /// of it. The faint rest may be interpolated less exactly, and so on a smaller grid.
  [[nodiscard]] virtual Passband core(int filter) const { return passband(filter); }

  /// The gain that applies to the image's mean. It is exact, since the mean may dwarf the rest.
  [[nodiscard]] virtual double mean_gain(int /*filter*/) const { return 0; }

  /// Another filter whose gain at (ky, -kx) is this one's at (ky, kx), or -1 if there is none.
  /// Under Boundary::reflect, such a pair costs one inverse transform.
  [[nodiscard]] virtual int mirror_partner(int /*filter*/) const { return -1; }

  [[nodiscard]] virtual Index bytes() const { return 0; }  ///< Memory held.

  [[nodiscard]] Shape shape() const { return shape_; }
  [[nodiscard]] Boundary boundary() const { return boundary_; }
  [[nodiscard]] const Sampling& sampling() const { return sampling_; }
  [[nodiscard]] Shape period() const {
    return boundary_ == Boundary::reflect ? Shape{2 * shape_.rows, 2 * shape_.columns} : shape_;
  }

 private:
  Shape shape_;
  Boundary boundary_;
  Sampling sampling_;
};

}  // namespace striate
