/// \file
/// A class of local structure for each pixel, from its second-order Gaussian jet.
///
/// Below, s_ij is the derivative taken i times in x and j times in y, times sigma^(i+j). The jet
/// is as in jet.hpp, but is classified in strips and never held whole. Structure too faint for
/// float32 to resolve (2e-7 of the blurred image's distance from its mean) is flat.
#pragma once

#include <cstdint>
#include <span>

#include "striate/api.hpp"
#include "striate/execution.hpp"
#include "striate/view.hpp"

namespace striate {

/// With l = s20 + s02 and g = sqrt((s20 - s02)^2 + 4 s11^2), a pixel takes the first class with
/// the largest score.
enum class Bif : std::uint8_t {
  flat,        ///< flatness * s00
  slope,       ///< 2 sqrt(s10^2 + s01^2)
  dark_blob,   ///< l
  light_blob,  ///< -l
  dark_line,   ///< (g + l) / sqrt(2)
  light_line,  ///< (g - l) / sqrt(2)
  saddle,      ///< g
};

/// The first label of each class among the 23 oriented ones. Slopes add k for a gradient nearest
/// to k * 45 degrees, from +x toward +y. Lines add k, of 0 to 3, for the direction across them
/// (0 is a vertical line), and saddles for the direction in which they curve upward.
enum class OrientedBif : std::uint8_t {
  flat = 0,
  slope = 1,
  dark_blob = 9,
  light_blob = 10,
  dark_line = 11,
  light_line = 15,
  saddle = 19,
};

struct BifOptions {
  double flatness = 0;    ///< The contrast, relative to the local level, under which all is flat.
  bool oriented = false;  ///< Write OrientedBif labels instead of Bif labels.
};

/// Basic image features: Crosier and Griffin, "Using basic image features for texture
/// classification", 2010. `labels` has the image's shape.
STRIATE_API void basic_image_features(const Image& image, double sigma, View<std::uint8_t> labels,
                                      const BifOptions& options = {},
                                      const Execution& execution = {});

/// The same for images of one shape, with a plane of `labels` for each.
STRIATE_API void basic_image_features(std::span<const Image> images, double sigma,
                                      Stack<std::uint8_t> labels, const BifOptions& options = {},
                                      const Execution& execution = {});

inline constexpr Index kBifColumns = 1296;

/// Counts pixels by their Bif labels a, b, c and d at sigma, 2 sigma, 4 sigma and 8 sigma, in bin
/// 216 (a - 1) + 36 (b - 1) + 6 (c - 1) + (d - 1). A pixel that is flat at any scale is left out.
/// `counts` has a row of kBifColumns for each image.
STRIATE_API void bif_columns(std::span<const Image> images, double sigma, View<std::int64_t> counts,
                             double flatness = 0, const Execution& execution = {});

/// The same, counting only the pixels that are nonzero in `mask`, if that has data.
STRIATE_API void bif_columns(std::span<const Image> images, double sigma, View<std::int64_t> counts,
                             double flatness, View<const std::uint8_t> mask,
                             const Execution& execution);

enum class GttClass : std::uint8_t { flat, edge, light_bar, dark_bar };

/// The default transitions are those that Griffin found in natural images.
struct GttOptions {
  double light_transition = -0.97;  ///< Phases below this are light bars.
  double dark_transition = 0.85;    ///< Phases above this are dark bars.
  double flatness = 0;              ///< Flat where the strength is at most flatness * s00.
};

/// The classes of Griffin, "Feature classes for 1-D, 2nd order image structure arise from natural
/// image maximum likelihood statistics".
///
/// Along a direction, the scaled 1-D jet (s1, s2) has strength sqrt(s1^2 + s2^2) and phase
/// atan2(s2, |s1|). A pixel is labelled by the phase along its strongest direction.
STRIATE_API void gtt_classes(const Image& image, double sigma, View<std::uint8_t> labels,
                             const GttOptions& options = {}, const Execution& execution = {});

/// The same for images of one shape, with a plane of `labels` for each.
STRIATE_API void gtt_classes(std::span<const Image> images, double sigma,
                             Stack<std::uint8_t> labels, const GttOptions& options = {},
                             const Execution& execution = {});

inline constexpr Index kBifClasses = 7;
inline constexpr Index kGttClasses = 4;

struct ClassCounting {
  std::span<const double> sigmas;
  /// The score or strength, in the image's units, up to which a pixel is flat. It does not apply
  /// to the columns.
  double faintest = 0;
  /// The number of cells each way. Cell i of n starts at pixel i * side / n, rounded down.
  Shape grid = {1, 1};
  View<const std::uint8_t> mask = {};  ///< If given, only pixels that are nonzero here count.
};

/// Each has a row for each cell, in reading order. Leave empty any that is not wanted.
struct ClassCounts {
  View<std::int64_t> bif = {};      ///< kBifClasses for each sigma in turn.
  View<std::int64_t> gtt = {};      ///< kGttClasses for each sigma, with the default transitions.
  View<std::int64_t> columns = {};  ///< Those of bif_columns, from the smallest sigma.
};

/// Counts the pixels of each class. All kinds of label share one jet at each sigma.
STRIATE_API void count_classes(const Image& image, const ClassCounting& counting,
                               const ClassCounts& counts, const Execution& execution = {});

}  // namespace striate
