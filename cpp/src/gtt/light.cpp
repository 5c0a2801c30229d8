#include "gtt/light.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <type_traits>
#include <vector>

#include "image/colour.hpp"
#include "image/light.hpp"
#include "image/pixels.hpp"
#include "runtime/overlap.hpp"
#include "runtime/parallel.hpp"
#include "runtime/random.hpp"
#include "runtime/require.hpp"

namespace striate {
namespace {

constexpr Index kFewestTones = 8;
constexpr Index kMostTones = 8192;

// A gap between used values may hide unused ones. It counts as one quantisation step only up to
// this multiple of the neighbouring gaps.
constexpr double kWidestStep = 1.5;
constexpr Index kNearbyGaps = 2;

// A wild pixel is one this many interquartile ranges out. It does not set the range, or float32
// would lose the others. Its light lies outside 0 to 1, and is limited so that its square is
// finite.
constexpr double kWildReach = 1000;
constexpr double kWildestLight = 1e6;

// The share of one of an image's channels in its luminance.
template <int kChannels>
constexpr double luminance_share(int channel) {
  return kChannels == 1 ? 1 : kLuminance[channel];
}

// One distinct value of the image.
struct Tone {
  double value;  // With integers scaled to [0, 1].
  Index count;
  std::uint32_t key;
};

// No value has this key.
constexpr std::uint32_t kNoKey = 65536;

// Counts the distinct values. Each has a key, its place in a table: for an integer its own value,
// and otherwise a hash.
template <class T>
class Census {
 public:
  static constexpr std::uint32_t kKeys = sizeof(T) == 1 ? 256 : kNoKey;

  [[nodiscard]] std::uint32_t key(T value) const {
    if constexpr (std::is_integral_v<T>) {
      return value;
    } else {
      // Adding 0 turns −0 into 0.
      const auto bits = std::bit_cast<std::uint64_t>(static_cast<double>(value) + 0.0);
      auto index = static_cast<std::uint32_t>((bits * 0x9E3779B97F4A7C15U) >> 48U);
      while (values_[index] != value && counts_[index] != 0) index = (index + 1) % kKeys;
      return index;
    }
  }

  // False once there are too many distinct values.
  bool add(T value) {
    const std::uint32_t index = key(value);
    if (counts_[index]++ != 0) return true;
    values_[index] = value;
    used_.push_back(index);
    return std::ssize(used_) <= kMostTones;
  }

  // In rising order.
  [[nodiscard]] std::vector<Tone> tones() const {
    std::vector<Tone> tones;
    tones.reserve(used_.size());
    for (const std::uint32_t index : used_) {
      tones.push_back({static_cast<double>(values_[index]) / kFullScale<T>, counts_[index], index});
    }
    std::ranges::sort(tones, {}, &Tone::value);
    return tones;
  }

 private:
  List<T> values_ = List<T>(kKeys);
  List<Index> counts_ = List<Index>(kKeys);
  List<std::uint32_t> used_;
};

// Takes a stored value to linear light, scaled to run from 0 to 1, or from 1 to 0 if negated.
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
    if (options.logarithm) {  // Ratios must be kept, and negation comes after the logarithm.
      zero_ = 0;
      span_ = highest > 0 ? linear(highest) : 1;
      return;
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

// By key.
List<Interval> intervals(const std::vector<Tone>& tones, const Transfer& transfer, Index keys) {
  const Index count = std::ssize(tones);
  const auto gap = [&](Index i) {
    const Index lower = std::clamp<Index>(i, 0, count - 2);
    return tones[lower + 1].value - tones[lower].value;
  };
  const auto half_step = [&](Index i) {
    if (count < kFewestTones) return 0.0;
    double step = gap(i);
    for (Index j = i - kNearbyGaps; j <= i + kNearbyGaps; ++j) {
      step = std::min(step, kWidestStep * gap(j));
    }
    return step / 2;
  };
  List<Interval> table(keys);
  for (Index i = 0; i < count; ++i) {
    const double start = transfer(tones[i].value - half_step(i - 1));
    const double end = transfer(tones[i].value + half_step(i));
    table[tones[i].key] = {static_cast<float>(start), static_cast<float>(end - start)};
  }
  return table;
}

// Whether the last tone is far more frequent than the next, as where a sensor saturates. One that
// covers much of the image is more likely a drawn background.
bool piled_up(const Tone& last, const Tone& next, Index values) {
  return last.count > 2 * next.count + 16 && last.count <= values / 4;
}

// The keys of the tones at which the image is clipped.
struct ClippedKeys {
  std::uint32_t top = kNoKey;
  std::uint32_t bottom = kNoKey;
};

// `bounded` says that the encoding holds nothing outside 0 to 1.
ClippedKeys find_clipping(const std::vector<Tone>& tones, bool bounded) {
  ClippedKeys keys;
  if (std::ssize(tones) < kFewestTones) return keys;
  Index values = 0;
  for (const Tone& tone : tones) values += tone.count;
  if ((bounded && tones.back().value == 1) || piled_up(tones.back(), tones.end()[-2], values)) {
    keys.top = tones.back().key;
  }
  if (tones[0].value == 0 && (bounded || piled_up(tones[0], tones[1], values))) {
    keys.bottom = tones[0].key;
  }
  return keys;
}

// Returns whether it wrote `clipped`.
template <class T, int kChannels>
bool read_quantised(const Image& image, const Census<T>& census, const QuadTreeOptions& options,
                    View<float> light, View<float> clipped, const Execution& execution) {
  const std::vector<Tone> tones = census.tones();
  require(!tones.empty(), "every pixel is missing");
  const Transfer transfer(image, options, tones.front().value, tones.back().value);
  const List<Interval> table = intervals(tones, transfer, Census<T>::kKeys);
  const bool bounded = holds_integers(image) || options.srgb;
  const ClippedKeys ends = options.keep_clipped ? ClippedKeys{} : find_clipping(tones, bounded);
  const bool clipping = ends.top != ends.bottom;

  for_rows(image.shape, execution, [&](Index y, int) {
    const Image source = image;  // A copy stays in registers.
    float* const light_row = light.row(y);
    float* const clipped_row = clipped.row(y);
    Random random(options.seed, y);
    std::uint64_t bits = 0;
    for (Index x = 0; x < source.shape.columns; ++x) {
      // The channels share their dither: in a JPEG, one rounding of luma moves all three.
      bits = x % 4 == 0 ? random.bits() : bits >> 16U;
      const float dither = static_cast<float>(static_cast<int>(bits & 0xFFFFU)) * 0x1p-16F;
      float sum = 0;
      bool any_top = false;
      bool all_bottom = true;
      for (int channel = 0; channel < kChannels; ++channel) {
        const std::uint32_t key = census.key(sample_at<T>(source, y, x, channel));
        const auto share = static_cast<float>(luminance_share<kChannels>(channel));
        sum += share * (table[key].start + dither * table[key].width);
        any_top |= key == ends.top;
        all_bottom &= key == ends.bottom;
      }
      light_row[x] = sum;
      if (clipping) clipped_row[x] = static_cast<float>(any_top | all_bottom);
    }
  });
  return clipping;
}

template <class T, int kChannels>
void read_continuous(const Image& image, const QuadTreeOptions& options, View<float> light,
                     const Execution& execution) {
  const Survey range = survey(image, execution);
  const Transfer transfer(image, options, range.low, range.high);
  for_rows(image.shape, execution, [&](Index y, int) {
    for (Index x = 0; x < light.columns; ++x) {
      double sum = 0;
      for (int channel = 0; channel < kChannels; ++channel) {
        const double value = sample_at<T>(image, y, x, channel) / kFullScale<T>;
        sum += luminance_share<kChannels>(channel) * transfer(value);
      }
      light(y, x) = static_cast<float>(sum);
    }
  });
}

// False if the image has too many distinct values. It is taken by value, to stay in registers.
template <class T, int kChannels>
bool take_census(const Image image, View<const std::uint8_t> missing, Census<T>& census,
                 const Execution& execution) {
  for (Index y = 0; y < image.shape.rows; ++y) {
    checkpoint(execution);
    for (int channel = 0; channel < kChannels; ++channel) {
      for (Index x = 0; x < image.shape.columns; ++x) {
        if (missing.data != nullptr && missing(y, x) != 0) continue;
        if (!census.add(sample_at<T>(image, y, x, channel))) return false;
      }
    }
  }
  return true;
}

template <class T, int kChannels>
bool read_light(const Image& image, const QuadTreeOptions& options, View<float> light,
                View<float> clipped, const Execution& execution) {
  if (Census<T> census; take_census<T, kChannels>(image, options.missing, census, execution)) {
    return read_quantised<T, kChannels>(image, census, options, light, clipped, execution);
  }
  read_continuous<T, kChannels>(image, options, light, execution);
  return false;
}

}  // namespace

bool recover_light(const Image& image, const QuadTreeOptions& options, View<float> light,
                   View<float> left_out, const Execution& execution) {
  require_finite(image, execution);
  const bool clipping = with_sample_type(image, [&]<class T>(T) {
    const auto read = image.colour ? read_light<T, 3> : read_light<T, 1>;
    return read(image, options, light, left_out, execution);
  });
  if (options.missing.data == nullptr) return clipping;
  for_rows(image.shape, execution, [&](Index y, int) {
    for (Index x = 0; x < light.columns; ++x) {
      if (!clipping) left_out(y, x) = 0;
      if (options.missing(y, x) != 0) left_out(y, x) = 1;
    }
  });
  return true;
}

void srgb_luminance(const Image& image, View<float> out, const Execution& execution) {
  require_apart(image, out);
  const LightReader reader(image, true, execution);
  require_planes(Stack(out, 1, 0), 1, image.shape);
  for_rows(image.shape, execution, [&](Index y, int) {
    float* const green = out.row(y);
    reader.read(y, 0, out.columns, image.colour ? 1 : 0, green);
    if (!image.colour) return;
    const Buffer<float> red(out.columns);
    const Buffer<float> blue(out.columns);
    reader.read(y, 0, out.columns, 0, red.data());
    reader.read(y, 0, out.columns, 2, blue.data());
    for (Index x = 0; x < out.columns; ++x) {
      green[x] += static_cast<float>(kLuminance[0]) * (red[x] - green[x]) +
                  static_cast<float>(kLuminance[2]) * (blue[x] - green[x]);
    }
  });
}

}  // namespace striate
