/// \file
/// Banks of log-Gabor filters (Garcia et al., equations 1 and 2).
///
///     const striate::BankPlan plan({}, {rows, columns});
///     std::vector<float> maps(plan.filters() * rows * columns);
///     striate::energy(plan, image, {maps.data(), plan.filters(), plan.shape()});
///
/// Results are within 1e-4 of the largest response of the exact filters.
#pragma once

#include <complex>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "striate/api.hpp"
#include "striate/execution.hpp"
#include "striate/view.hpp"

namespace striate {

inline constexpr int kMaxFilters = 4096;

enum class Boundary : std::uint8_t {
  reflect,   ///< Mirror to 2H x 2W, repeating the edge pixel; filter periodically; crop.
  periodic,  ///< An even side's Nyquist bin takes the mean of the gains at -1/2 and +1/2.
};

/// How a filter's gain falls with the angle from its wave vector.
enum class Spread : std::uint8_t { gaussian, raised_cosine };

/// Filters that are Gaussian in log frequency, with a peak gain of 1. Bandwidths are full widths
/// at half maximum. Filter `s * orientations + o` has wavelength s, and its wave vector at
/// `o * pi / orientations` from +x toward +y: orientation 0 answers to vertical lines.
struct LogGaborBank {
  std::vector<double> wavelengths = {3, 6, 12, 24, 48};  ///< In pixels, 2 or more.
  int orientations = 12;
  double bandwidth_octaves = 1.2;
  std::optional<double> bandwidth_degrees = std::nullopt;  ///< Default: 180 / orientations.
  Boundary boundary = Boundary::reflect;
  Spread spread = Spread::gaussian;
  /// If set, gains are divided by 1 + (f / cutoff)^30, with f in cycles per pixel.
  std::optional<double> cutoff = std::nullopt;

  [[nodiscard]] int scales() const { return static_cast<int>(wavelengths.size()); }
  [[nodiscard]] int filters() const { return scales() * orientations; }
  [[nodiscard]] double degrees() const { return bandwidth_degrees.value_or(180.0 / orientations); }
};

/// Throws std::invalid_argument, giving the allowed range, if a parameter is outside it.
STRIATE_API void validate(const LogGaborBank& bank);

/// A bank prepared for one image size. Immutable and cheap to copy; threads may share it.
class STRIATE_API BankPlan {
 public:
  BankPlan(const LogGaborBank& bank, Shape shape, const Execution& execution = {});

  /// A plan whose filters give their outputs on grids only as fine as their bands need, and no
  /// coarser than 64 points a side. It serves whole-image pooling, which it makes several times
  /// quicker, and sinks that ask with Request::any_grid.
  static BankPlan sampled(const LogGaborBank& bank, Shape shape, const Execution& execution = {});

  [[nodiscard]] bool is_sampled() const;
  [[nodiscard]] const LogGaborBank& bank() const;
  [[nodiscard]] Shape shape() const;
  [[nodiscard]] int filters() const { return bank().filters(); }
  [[nodiscard]] Index bytes() const;  ///< Memory held.

  struct Tables;
  [[nodiscard]] const Tables& tables() const { return *tables_; }  ///< For the library's own use.

 private:
  BankPlan(const LogGaborBank& bank, Shape shape, bool sampled, const Execution& execution);
  std::shared_ptr<const Tables> tables_;
};

/// Each filter's even + i odd response. `out` has one plane per filter, image after image.
STRIATE_API void responses(const BankPlan& plan, std::span<const Image> images,
                           Stack<std::complex<float>> out, const Execution& execution = {});

/// The responses' magnitude: a cosine of amplitude a at a filter's peak has energy a / 2.
STRIATE_API void energy(const BankPlan& plan, std::span<const Image> images, Stack<float> out,
                        const Execution& execution = {});

inline void responses(const BankPlan& plan, const Image& image, Stack<std::complex<float>> out,
                      const Execution& execution = {}) {
  responses(plan, {&image, 1}, out, execution);
}

inline void energy(const BankPlan& plan, const Image& image, Stack<float> out,
                   const Execution& execution = {}) {
  energy(plan, {&image, 1}, out, execution);
}

/// Each filter's gain on the discrete Fourier grid of `out`'s shape, in FFT order.
STRIATE_API void transfer(const LogGaborBank& bank, Stack<float> out,
                          const Execution& execution = {});

}  // namespace striate
