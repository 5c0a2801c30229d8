#include "filters/phase/levels.hpp"

#include <algorithm>

#include "image/pixels.hpp"
#include "image/usual.hpp"
#include "runtime/parallel.hpp"

namespace striate {
namespace {

static_assert(kLevelsBlock == UsualValues::kBlock);

// An image in which any stuck pixel is drawn in, so that its ringing stays local.
class TamedImage {
 public:
  TamedImage(const Image& image, const Survey& found, const PhaseLevels& levels,
             const Execution& execution)
      : image_(image),
        least_(levels.low - kMostSpans * (levels.high - levels.low)),
        most_(levels.high + kMostSpans * (levels.high - levels.low)),
        extremes_(found.low, found.high) {
    if (found.low >= least_ && found.high <= most_) return;
    UsualValues usual;
    usual.low = levels.low;
    usual.high = levels.high;
    usual.overshoot = std::max(levels.low - found.low, found.high - levels.high);
    stuck_ = find_stuck_pixels(image, usual, execution);
    if (stuck_.empty()) return;

    extremes_ = {found.high, found.low};
    const Buffer<double> row(image.shape.columns);
    for (Index y = 0; y < image.shape.rows; ++y) {
      checkpoint(execution);
      read(y, row.data());
      const auto [low, high] = std::ranges::minmax(std::span(row.data(), image.shape.columns));
      extremes_ = {std::min(extremes_.first, low), std::max(extremes_.second, high)};
    }
  }

  [[nodiscard]] bool is_unchanged() const { return stuck_.empty(); }
  [[nodiscard]] std::pair<double, double> extremes() const { return extremes_; }

  void read(Index y, double* row) const {
    const Index columns = image_.shape.columns;
    read_grey(image_, y, 0, columns, row);
    auto pixel = std::ranges::lower_bound(stuck_, y * columns);
    for (; pixel != stuck_.end() && *pixel / columns == y; ++pixel) {
      row[*pixel % columns] = std::clamp(row[*pixel % columns], least_, most_);
    }
  }

 private:
  static constexpr double kMostSpans = 100;  // of the usual range, on each side of it

  Image image_;
  double least_;
  double most_;
  std::pair<double, double> extremes_;
  List<Index> stuck_;
};

}  // namespace

PhaseLevels phase_levels(const Image& image, Mask mask, const Execution& execution) {
  const Survey found = survey(image, execution);  // first, or a no-data code could pass for stuck
  if (mask.data != nullptr) require_mask(mask, image.shape);
  const UsualValues usual(image, mask, execution);
  PhaseLevels levels{.low = usual.low, .high = usual.high, .blank = usual.blank_value};
  const auto [low, high] = TamedImage(image, found, levels, execution).extremes();
  levels.range = high - low;
  return levels;
}

double guarded_range(const PhaseLevels& levels) {
  const double usual = levels.high - levels.low;
  return usual < 1e-4 * levels.range ? levels.range : std::max(usual, levels.range / 300);
}

TamedSpectrum::TamedSpectrum(const BankPlan& plan, const ImagePart& part, const Spectrum* known,
                             const Execution& execution) {
  const Shape shape = part.window.shape;
  const TamedImage tamed(part.window, survey(part.window, execution), part.levels, execution);
  extremes_ = tamed.extremes();
  if (tamed.is_unchanged()) {
    known_ = known;
    if (known == nullptr) own_.analyse(plan, part.window, execution);
    return;
  }
  const Buffer<double> grey(shape.size());
  for_rows(shape, execution, [&](Index y, int) { tamed.read(y, &grey[y * shape.columns]); });
  own_.analyse(plan, {grey.data(), shape}, execution);
}

}  // namespace striate
