#include "gtt/light.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <type_traits>
#include <vector>

#include "image/colour.hpp"
#include "image/pixels.hpp"
#include "runtime/parallel.hpp"
#include "runtime/random.hpp"
#include "runtime/require.hpp"

namespace striate {
namespace {

constexpr Index kFewestLevels = 8;
constexpr Index kMostLevels = 8192;

// A gap between used values may hide unused ones. It counts as one quantisation step only up to
// this multiple of the neighbouring gaps.
constexpr double kWidestStep = 1.5;
constexpr Index kNearbyGaps = 2;

// Pixels this many interquartile ranges out do not set the range, or float32 would lose the others.
// Their light lies beyond 0 to 1, and is held where its squares are safe.
constexpr double kWildReach = 1000;
constexpr double kWildestLight = 1e6;

template <class T>
constexpr double kWhite = std::is_integral_v<T> ? std::numeric_limits<T>::max() : 1.0;

// An image's values as stored, which `read_row` does not give.
template <class T>
struct Pixels {
  explicit Pixels(const Image& source)
      : image(source),
        rows(source.shape.rows),
        columns(source.shape.columns),
        channels(source.colour ? 3 : 1) {}

  T operator()(Index row, Index column, int channel) const {
    T value;
    std::memcpy(&value,
                image.data + row * image.row_stride + column * image.column_stride +
                    channel * image.channel_stride,
                sizeof(T));
    return value;
  }

  Image image;
  Index rows;
  Index columns;
  int channels;
};

// One distinct value of the image.
struct Level {
  double value;  // With integers scaled to [0, 1].
  Index count;
  std::uint32_t slot;
};

// Gives each distinct value a slot in a small table: an integer's own value, or a hash.
template <class T>
class Census {
 public:
  static constexpr std::uint32_t kSlots = sizeof(T) == 1 ? 256 : 65536;

  [[nodiscard]] std::uint32_t slot(T value) const {
    if constexpr (std::is_integral_v<T>) {
      return value;
    } else {
      const auto bits = std::bit_cast<std::uint64_t>(static_cast<double>(value) + 0.0);  // No −0.
      auto index = static_cast<std::uint32_t>((bits * 0x9E3779B97F4A7C15U) >> 48U);
      while (values_[index] != value && counts_[index] != 0) index = (index + 1) % kSlots;
      return index;
    }
  }

  // False once there are too many distinct values.
  bool add(T value) {
    const std::uint32_t index = slot(value);
    if (counts_[index]++ != 0) return true;
    values_[index] = value;
    used_.push_back(index);
    return std::ssize(used_) <= kMostLevels;
  }

  [[nodiscard]] std::vector<Level> levels() const {
    std::vector<Level> levels;
    levels.reserve(used_.size());
    for (const std::uint32_t index : used_) {
      levels.push_back({static_cast<double>(values_[index]) / kWhite<T>, counts_[index], index});
    }
    std::ranges::sort(levels, {}, &Level::value);
    return levels;
  }

 private:
  std::vector<T> values_ = std::vector<T>(kSlots);
  std::vector<Index> counts_ = std::vector<Index>(kSlots);
  std::vector<std::uint32_t> used_;
};

// Takes a stored value to linear light between 0 and 1, or back to front.
class Transfer {
 public:
  Transfer(const Image& image, const QuadTreeOptions& options, double lowest, double highest)
      : srgb_(options.srgb) {
    require(!srgb_ || (lowest > -0.5 && highest < 1.5),
            "sRGB values lie between 0 and 1, but these run from ", lowest, " to ", highest);
    if (const auto [lower, upper] = rough_quartiles(image); lower < upper) {
      const double spread = upper - lower;
      if (lowest < lower - kWildReach * spread) lowest = lower - spread;
      if (highest > upper + kWildReach * spread) highest = upper + spread;
    }
    zero_ = linear(options.negate ? highest : lowest);
    span_ = highest > lowest ? linear(options.negate ? lowest : highest) - zero_ : 1;
  }

  double operator()(double value) const {
    return std::clamp((linear(value) - zero_) / span_, -kWildestLight, kWildestLight);
  }

 private:
  [[nodiscard]] double linear(double value) const { return srgb_ ? srgb_to_linear(value) : value; }

  bool srgb_;
  double zero_;
  double span_;
};

// The light that a stored value stands for.
struct Interval {
  float start;
  float width;
};

std::vector<Interval> intervals(const std::vector<Level>& levels, const Transfer& transfer,
                                std::uint32_t slots) {
  const Index count = std::ssize(levels);
  const auto gap = [&](Index i) {
    const Index lower = std::clamp<Index>(i, 0, count - 2);
    return levels[lower + 1].value - levels[lower].value;
  };
  const auto half_step = [&](Index i) {
    if (count < kFewestLevels) return 0.0;
    double step = gap(i);
    for (Index j = i - kNearbyGaps; j <= i + kNearbyGaps; ++j) {
      step = std::min(step, kWidestStep * gap(j));
    }
    return step / 2;
  };
  std::vector<Interval> table(slots);
  for (Index i = 0; i < count; ++i) {
    const double start = transfer(levels[i].value - half_step(i - 1));
    const double end = transfer(levels[i].value + half_step(i));
    table[levels[i].slot] = {static_cast<float>(start), static_cast<float>(end - start)};
  }
  return table;
}

bool piled_up(const Level& last, const Level& next, Index values) {
  return last.count > 2 * next.count + 16 && last.count <= values / 4;
}

template <class T, int kChannels>
bool read_quantised(const Pixels<T>& pixels, const Census<T>& census,
                    const QuadTreeOptions& options, float* light, float* clipped,
                    const Execution& execution) {
  const std::vector<Level> levels = census.levels();
  const std::vector<Interval> table =
      intervals(levels, Transfer(pixels.image, options, levels.front().value, levels.back().value),
                Census<T>::kSlots);

  std::uint32_t top = Census<T>::kSlots;  // No value has this slot.
  std::uint32_t bottom = top;
  if (!options.keep_clipped && std::ssize(levels) >= kFewestLevels) {
    const Index values = pixels.rows * pixels.columns * kChannels;
    const bool bounded = std::is_integral_v<T> || options.srgb;
    if ((bounded && levels.back().value == 1) ||
        piled_up(levels.back(), levels[levels.size() - 2], values)) {
      top = levels.back().slot;
    }
    if (levels[0].value == 0 && (bounded || piled_up(levels[0], levels[1], values))) {
      bottom = levels[0].slot;
    }
  }
  const bool clipping = top != bottom;

  parallel_for(pixels.rows, execution, [&](Index row, int) {
    const Pixels<T> source = pixels;  // A copy stays in registers.
    Random random(options.seed, row);
    float* light_row = light + row * pixels.columns;
    float* clipped_row = clipped + row * pixels.columns;
    std::uint64_t bits = 0;
    for (Index column = 0; column < source.columns; ++column) {
      // The channels share their dither: in a JPEG, one rounding of luma moves all three.
      bits = column % 4 == 0 ? random.bits() : bits >> 16U;
      const float dither = static_cast<float>(static_cast<int>(bits & 0xFFFFU)) * 0x1p-16F;
      float sum = 0;
      bool any_top = false;
      bool all_bottom = true;
      for (int channel = 0; channel < kChannels; ++channel) {
        const std::uint32_t slot = census.slot(source(row, column, channel));
        const float value = table[slot].start + dither * table[slot].width;
        sum = kChannels == 1 ? value : sum + static_cast<float>(kLuminance[channel]) * value;
        any_top |= slot == top;
        all_bottom &= slot == bottom;
      }
      light_row[column] = sum;
      if (clipping) clipped_row[column] = static_cast<float>(any_top | all_bottom);
    }
  });
  return clipping;
}

template <class T>
void read_continuous(const Pixels<T>& pixels, const Transfer& transfer, float* light,
                     const Execution& execution) {
  parallel_for(pixels.rows, execution, [&](Index row, int) {
    for (Index column = 0; column < pixels.columns; ++column) {
      double sum = 0;
      for (int channel = 0; channel < pixels.channels; ++channel) {
        const double weight = pixels.channels == 1 ? 1 : kLuminance[channel];
        sum += weight * transfer(pixels(row, column, channel) / kWhite<T>);
      }
      light[row * pixels.columns + column] = static_cast<float>(sum);
    }
  });
}

// False if the image has too many distinct values, or one that is not finite.
template <class T>
bool take_census(const Pixels<T> pixels, Census<T>& census, const Execution& execution) {
  for (Index row = 0; row < pixels.rows; ++row) {
    checkpoint(execution);
    for (int channel = 0; channel < pixels.channels; ++channel) {
      for (Index column = 0; column < pixels.columns; ++column) {
        if (!census.add(pixels(row, column, channel))) return false;
      }
    }
  }
  return std::ranges::all_of(census.levels(),
                             [](const Level& level) { return std::isfinite(level.value); });
}

template <class T>
bool recover(const Image& image, const QuadTreeOptions& options, float* light, float* clipped,
             const Execution& execution) {
  const Pixels<T> pixels(image);
  Census<T> census;
  if (take_census(pixels, census, execution)) {
    const auto read = image.colour ? read_quantised<T, 3> : read_quantised<T, 1>;
    return read(pixels, census, options, light, clipped, execution);
  }
  const Survey range = survey(image, execution);
  read_continuous(pixels, Transfer(pixels.image, options, range.low, range.high), light, execution);
  return false;
}

}  // namespace

bool recover_light(const Image& image, const QuadTreeOptions& options, float* light, float* clipped,
                   const Execution& execution) {
  const auto read = image.sample == Sample::uint8     ? recover<std::uint8_t>
                    : image.sample == Sample::uint16  ? recover<std::uint16_t>
                    : image.sample == Sample::float32 ? recover<float>
                                                      : recover<double>;
  return read(image, options, light, clipped, execution);
}

}  // namespace striate
