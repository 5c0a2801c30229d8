// Histograms of the classes of local structure.
#include <algorithm>

#include "filters/jet/labels.hpp"
#include "image/cells.hpp"
#include "runtime/batch.hpp"
#include "runtime/overlap.hpp"
#include "runtime/parallel.hpp"
#include "striate/jet.hpp"

namespace striate {
namespace {

using Labels = View<std::uint8_t>;

constexpr int kColumnScales = 4;
constexpr int kColumnClasses = 6;
constexpr std::uint8_t kFlatLabel = 0;
constexpr std::uint8_t kNoLabel = 255;

void require_column_sigma(double sigma) {
  require_within("sigma", sigma, kMinSigma, kMaxSigma / (1 << (kColumnScales - 1)));
}

void relabel_outside(View<const std::uint8_t> mask, std::uint8_t label, Labels labels) {
  for (Index y = 0; y < mask.rows && mask.data != nullptr; ++y) {
    const std::uint8_t* inside = mask.row(y);
    std::uint8_t* row = labels.row(y);
    for (Index x = 0; x < mask.columns; ++x) row[x] = inside[x] != 0 ? row[x] : label;
  }
}

// Each run's count fits a byte, so compilers compare and add a whole vector of labels at once.
std::int64_t count_label(Labels labels, std::uint8_t wanted) {
  constexpr Index kRun = 240;
  const bool contiguous = labels.stride == labels.columns;
  const Shape shape = contiguous ? Shape{1, labels.shape().size()} : labels.shape();
  std::int64_t total = 0;
  for (Index y = 0; y < shape.rows; ++y) {
    const std::uint8_t* row = labels.row(y);
    for (Index first = 0; first < shape.columns; first += kRun) {
      const Index last = std::min(first + kRun, shape.columns);
      std::uint8_t count = 0;
      for (Index x = first; x < last; ++x) count += row[x] == wanted ? 1 : 0;
      total += count;
    }
  }
  return total;
}

// Fills the columns of `counts` that belong to the sigma with this index.
void count_labels(Labels labels, const CellEdges& cells, Index classes, Index sigma_index,
                  View<std::int64_t> counts, const Execution& execution) {
  parallel_for(classes, execution, [&](Index label, int) {
    for (Index cell = 0; cell < counts.rows; ++cell) {
      counts(cell, sigma_index * classes + label) =
          count_label(cells.part(labels, cell), static_cast<std::uint8_t>(label));
    }
  });
}

void count_columns(Stack<std::uint8_t> labels, std::int64_t* counts, const Execution& execution) {
  constexpr Index kRun = 1024;
  std::int64_t tally[kBifColumns + 1] = {};  // the last bin takes the flat pixels
  std::uint16_t bins[kRun];
  const auto [rows, columns] = labels.shape();
  for (Index y = 0; y < rows; ++y) {
    if (y % 256 == 0) checkpoint(execution);
    for (Index first = 0; first < columns; first += kRun) {
      const Index run = std::min(kRun, columns - first);
      for (Index i = 0; i < run; ++i) {
        std::uint16_t bin = 0;
        std::uint8_t least = 1;
        for (int scale = 0; scale < kColumnScales; ++scale) {
          const std::uint8_t label = labels[scale](y, first + i);
          bin = static_cast<std::uint16_t>(bin * kColumnClasses + label - 1);
          least = std::min(least, label);
        }
        bins[i] = least == kFlatLabel ? std::uint16_t{kBifColumns} : bin;
      }
      for (Index i = 0; i < run; ++i) ++tally[bins[i]];
    }
  }
  std::copy_n(tally, kBifColumns, counts);
}

void require_counts(View<std::int64_t> counts, Shape needed) {
  require(counts.shape() == needed, "the counts must be ", needed, ", not ", counts.shape());
}

void check_counting(Shape image, const ClassCounting& counting, const ClassCounts& counts) {
  require(!counting.sigmas.empty(), "there must be a sigma or more");
  for (const double sigma : counting.sigmas) require_classes(sigma, counting.faintest);
  if (counting.mask.data != nullptr) require_mask(counting.mask, image);
  const Index cells = counting.grid.size();
  const Index sigmas = std::ssize(counting.sigmas);
  if (counts.bif.data != nullptr) require_counts(counts.bif, {cells, sigmas * kBifClasses});
  if (counts.gtt.data != nullptr) require_counts(counts.gtt, {cells, sigmas * kGttClasses});
  if (counts.columns.data != nullptr) {
    require_counts(counts.columns, {cells, kBifColumns});
    require_column_sigma(std::ranges::min(counting.sigmas));
  }
}

}  // namespace

void bif_columns(std::span<const Image> images, double sigma, View<std::int64_t> counts,
                 double flatness, const Execution& execution) {
  bif_columns(images, sigma, counts, flatness, {}, execution);
}

void bif_columns(std::span<const Image> images, double sigma, View<std::int64_t> counts,
                 double flatness, View<const std::uint8_t> mask, const Execution& execution) {
  require_apart(images, Stack(counts, 1, 0));
  require_column_sigma(sigma);
  require_classes(sigma, flatness);
  require_counts(counts, {std::ssize(images), kBifColumns});
  const Index pixels = images.empty() ? 0 : images[0].shape.size();
  for_batch("image", counts.rows, pixels, execution, [&](Index i) {
    const Shape shape = images[i].shape;
    if (mask.data != nullptr) require_mask(mask, shape);
    const Survey levels = survey_for_labels(images[i], execution);
    const Buffer<std::uint8_t> memory(kColumnScales * shape.size());
    const Stack<std::uint8_t> labels(memory.data(), kColumnScales, shape);
    for (int scale = 0; scale < kColumnScales; ++scale) {
      const LabelRule rule{.labels = labels[scale], .flat = flat_score(flatness, 0, levels)};
      label_pixels(images[i], levels, sigma * (1 << scale), {&rule, 1}, execution);
    }
    relabel_outside(mask, kFlatLabel, labels[0]);
    count_columns(labels, counts.row(i), execution);
  });
}

void count_classes(const Image& image, const ClassCounting& counting, const ClassCounts& counts,
                   const Execution& execution) {
  check_counting(image.shape, counting, counts);
  const Survey levels = survey_for_labels(image, execution);
  const CellEdges cells = CellEdges::of_grid(image.shape, counting.grid);
  const Index column_scales = counts.columns.data != nullptr ? kColumnScales : 0;
  const Buffer<std::uint8_t> memory((column_scales + 2) * image.shape.size());
  const Stack<std::uint8_t> planes(memory.data(), column_scales + 2, image.shape);

  // The rules that run at each of the caller's sigmas.
  const FlatScore flat = flat_score(0, counting.faintest, levels);
  List<LabelRule> rules;
  if (counts.bif.data != nullptr)
    rules.push_back({LabelRule::Kind::bif, planes[column_scales], flat});
  if (counts.gtt.data != nullptr)
    rules.push_back({LabelRule::Kind::gtt, planes[column_scales + 1], flat});

  // The columns' sigmas that are not yet labelled; a finished one becomes 0.
  List<double> pending;
  for (int scale = 0; scale < column_scales; ++scale) {
    pending.push_back(std::ranges::min(counting.sigmas) * (1 << scale));
  }
  const auto label_at = [&](double sigma, List<LabelRule> together) {
    if (const auto found = std::ranges::find(pending, sigma); found != pending.end()) {
      together.push_back({.labels = planes[found - pending.begin()]});
      *found = 0;
    }
    label_pixels(image, levels, sigma, together, execution);
  };

  for (Index i = 0; i < std::ssize(counting.sigmas) && !rules.empty(); ++i) {
    label_at(counting.sigmas[i], rules);
    for (const LabelRule& rule : rules) {
      const bool gtt = rule.kind == LabelRule::Kind::gtt;
      relabel_outside(counting.mask, kNoLabel, rule.labels);
      count_labels(rule.labels, cells, gtt ? kGttClasses : kBifClasses, i,
                   gtt ? counts.gtt : counts.bif, execution);
    }
  }
  if (column_scales == 0) return;
  for (const double sigma : pending) {
    if (sigma != 0) label_at(sigma, {});
  }
  relabel_outside(counting.mask, kFlatLabel, planes[0]);
  parallel_for(counts.columns.rows, execution, [&](Index cell, int) {
    count_columns({cells.part(planes[0], cell), kColumnScales, planes.stride},
                  counts.columns.row(cell), execution);
  });
}

}  // namespace striate
