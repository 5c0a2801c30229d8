/// \file
/// What the engine knows of a set of filters. Derive from FilterSet to run filters of your own.
///
/// Frequencies are whole numbers of cycles per period, (ky, kx). The period is the image's size,
/// or twice that under Boundary::reflect.
#pragma once

#include <cstdint>

#include "striate/api.hpp"
#include "striate/view.hpp"

namespace striate {

inline constexpr int kMaxFilters = 4096;

enum class Boundary : std::uint8_t {
  reflect,   ///< Mirror to 2H x 2W, repeating the edge pixel; filter periodically; crop.
  periodic,  ///< An even side's Nyquist bin takes the mean of the gains at -1/2 and +1/2.
};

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

/// Filters with real gains, prepared for one size of image. Threads call it at the same time.
///
/// The image's mean is removed before filtering, so a gain at zero frequency has no effect.
class STRIATE_API FilterSet {
 public:
  FilterSet(Shape image, Boundary boundary);
  virtual ~FilterSet();

  [[nodiscard]] virtual int count() const = 0;
  [[nodiscard]] virtual Passband passband(int filter) const = 0;

  /// Adds `weight` times the filter's gains over `block` to `sums`, which has the block's shape.
  virtual void add_gains(int filter, float weight, FrequencyBlock block,
                         View<float> sums) const = 0;

  /// Another filter whose gain at (ky, -kx) is this one's at (ky, kx), or -1 if there is none.
  /// Under Boundary::reflect, such a pair costs one inverse transform.
  [[nodiscard]] virtual int mirror_partner(int /*filter*/) const { return -1; }

  [[nodiscard]] virtual Index bytes() const { return 0; }  ///< Memory held.

  [[nodiscard]] Shape shape() const { return shape_; }
  [[nodiscard]] Boundary boundary() const { return boundary_; }
  [[nodiscard]] Shape period() const {
    return boundary_ == Boundary::reflect ? Shape{2 * shape_.rows, 2 * shape_.columns} : shape_;
  }

 private:
  Shape shape_;
  Boundary boundary_;
};

}  // namespace striate
