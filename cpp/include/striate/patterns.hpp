/// \file
/// Visual patterns with a place. Each pattern has a signature over the filters and a presence over
/// the image, and takes from each even response the share signature * presence / (their sum).
///
///     using namespace striate::rgff;
///     const striate::BankPlan plan(bank_for(image.shape), image.shape);
///     const striate::Spectrum spectrum(plan, image);
///     const PatternModel model = find_patterns(spectrum, image);
///     map_presence(model, presence);  // both stacks have model.count planes of the image's shape
///     synthesise_patterns(spectrum, model, presence, patterns);
///
/// docs/pattern-method.md gives the method. rgff.hpp has `residual`, and the paper's own stages,
/// which give each filter wholly to one pattern.
#pragma once

#include "striate/rgff.hpp"

namespace striate::rgff {

inline constexpr int kMaxChosenPatterns = 8;
inline constexpr int kMaxPatterns = 24;

/// How the patterns of an image share it.
enum class Arrangement : std::uint8_t {
  regions,  ///< They hide one another, as surfaces do: each takes every filter in its own place.
  layers,   ///< They add up, as in a double exposure: each takes its own filters.
};

struct PatternOptions {
  std::optional<int> count = std::nullopt;  ///< Up to kMaxPatterns. Default: chosen from the image.
  std::optional<Arrangement> arrangement = std::nullopt;  ///< Default: chosen from the image.
  /// Optional. Zero at pixels that were filled in (see missing.hpp), which are then no evidence.
  View<const std::uint8_t> present = {};
};

/// An image's patterns, in descending order of power. Places are described on a grid of equal
/// cells.
struct PatternModel {
  Arrangement arrangement = Arrangement::layers;
  int count = 0;  ///< 0 if the image is constant.
  Shape cells;
  /// For each pattern, a plane of cells. They sum to 1 in each cell.
  std::vector<float> presence;
  /// For each pattern, a weight for each filter; all 1 for regions.
  std::vector<float> signatures;
  /// For each pattern, the share of each filter's power that it takes.
  std::vector<float> filter_shares;
  /// Each filter's main pattern; -1 if there are none.
  std::vector<int> labels;
  /// Between each two filters, 1 less the correlation of their energies over the cells.
  std::vector<double> distances;
};

/// The default bank, with coarser octaves added for as long as twelve wavelengths fit the image.
STRIATE_API LogGaborBank bank_for(Shape image);

/// One pass through the bank, and a fit to the pooled power. `spectrum` is that of `image`, which
/// supplies the colours. The result does not depend on the threads, or on the image's gain.
STRIATE_API PatternModel find_patterns(const Spectrum& spectrum, const Image& image,
                                       const PatternOptions& options = {},
                                       const Execution& execution = {});

/// The model's presence at the size of `presence`, which has one plane for each pattern.
STRIATE_API void map_presence(const PatternModel& model, Stack<float> presence,
                              const Execution& execution = {});

/// For patterns of whole filters: the share of the local power that each one has.
STRIATE_API void measure_presence(Stack<const float> patterns, Stack<float> presence,
                                  const Execution& execution = {});

/// The pattern that is most present at each pixel; -1 if there are none.
STRIATE_API void map_regions(Stack<const float> presence, View<std::int32_t> regions,
                             const Execution& execution = {});

/// Each pattern's share of the even responses, over the bank's summed gain. Layers take a second
/// pass through the bank; regions take one inverse transform.
STRIATE_API void synthesise_patterns(const Spectrum& spectrum, const PatternModel& model,
                                     Stack<const float> presence, Stack<float> patterns,
                                     const Execution& execution = {});

}  // namespace striate::rgff
