#include "gtt/light.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <vector>

#include "image/colour.hpp"
#include "image/pixels.hpp"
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

// Calls use(x, value) along one channel of row y. Integers are scaled to [0, 1].
template <class Use>
void for_stored_values(const Image& image, int channel, Index y, const Use& use) {
  constexpr Index kRun = 512;
  double values[kRun];
  for (Index first = 0; first < image.shape.columns; first += kRun) {
    const Index count = std::min(kRun, image.shape.columns - first);
    dispatch<PixelKernels>(
        [&](auto k) { k.grey(channel_of(image, channel), y, first, count, values); });
    for (Index i = 0; i < count; ++i) use(first + i, values[i]);
  }
}

int channel_count(const Image& image) { return image.colour ? 3 : 1; }

double luminance_share(const Image& image, int channel) {
  return image.colour ? kLuminance[channel] : 1;
}

// One distinct value of the image.
struct Tone {
  double value;
  Index count;
  std::uint32_t key;
};

// Counts the distinct values. Each has a key, its place in a table: for an integer its own value,
// and otherwise a hash.
class Census {
 public:
  static constexpr std::uint32_t kKeys = 65536;

  explicit Census(const Image& image)
      : white_(!holds_integers(image)          ? 0
               : image.sample == Sample::uint8 ? 255
                                               : 65535) {}

  [[nodiscard]] std::uint32_t key(double value) const {
    if (white_ > 0) return static_cast<std::uint32_t>(value * white_ + 0.5);  // NOLINT
    const auto bits = std::bit_cast<std::uint64_t>(value + 0.0);  // Adding 0 turns −0 into 0.
    auto index = static_cast<std::uint32_t>((bits * 0x9E3779B97F4A7C15U) >> 48U);
    while (values_[index] != value && counts_[index] != 0) index = (index + 1) % kKeys;
    return index;
  }

  // Does nothing once the census is full.
  void add(double value) {
    const std::uint32_t index = key(value);
    if (counts_[index] == 0) {
      if (full()) return;
      values_[index] = white_ > 0 ? index / white_ : value;
      used_.push_back(index);
    }
    ++counts_[index];
  }

  [[nodiscard]] bool empty() const { return used_.empty(); }
  [[nodiscard]] bool full() const { return std::ssize(used_) > kMostTones; }

  // In rising order.
  [[nodiscard]] std::vector<Tone> tones() const {
    std::vector<Tone> tones;
    tones.reserve(used_.size());
    for (const std::uint32_t index : used_)
      tones.push_back({values_[index], counts_[index], index});
    std::ranges::sort(tones, {}, &Tone::value);
    return tones;
  }

 private:
  double white_;  // The highest integer, or 0 for floating point.
  List<double> values_ = List<double>(kKeys);
  List<Index> counts_ = List<Index>(kKeys);
  List<std::uint32_t> used_;
};

bool is_missing(const QuadTreeOptions& options, Index y, Index x) {
  return options.missing.data != nullptr && options.missing(y, x) != 0;
}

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
List<Interval> intervals(const std::vector<Tone>& tones, const Transfer& transfer) {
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
  List<Interval> table(Census::kKeys);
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

// The keys of the tones at which the image is clipped. No tone has the default.
struct ClippedKeys {
  std::uint32_t top = Census::kKeys;
  std::uint32_t bottom = Census::kKeys;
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
bool read_quantised(const Image& image, const Census& census, const QuadTreeOptions& options,
                    View<float> light, View<float> clipped, const Execution& execution) {
  const std::vector<Tone> tones = census.tones();
  const List<Interval> table =
      intervals(tones, Transfer(image, options, tones.front().value, tones.back().value));
  const bool bounded = holds_integers(image) || options.srgb;
  const ClippedKeys ends = options.keep_clipped ? ClippedKeys{} : find_clipping(tones, bounded);
  const bool clipping = ends.top != ends.bottom;

  for_rows(image.shape, execution, [&](Index y, int) {
    float* const sums = light.row(y);
    float* const marks = clipped.row(y);
    const int channels = channel_count(image);
    std::fill_n(sums, light.columns, 0.0F);
    if (clipping) std::fill_n(marks, light.columns, 0.0F);
    for (int channel = 0; channel < channels; ++channel) {
      const auto share = static_cast<float>(luminance_share(image, channel));
      // The channels share their dither: in a JPEG, one rounding of luma moves all three.
      Random random(options.seed, y);
      std::uint64_t bits = 0;
      for_stored_values(image, channel, y, [&](Index x, double value) {
        bits = x % 4 == 0 ? random.bits() : bits >> 16U;
        const float dither = static_cast<float>(static_cast<int>(bits & 0xFFFFU)) * 0x1p-16F;
        const std::uint32_t key = census.key(value);
        sums[x] += share * (table[key].start + dither * table[key].width);
        // Count channels at the bottom. One at the top counts for all.
        if (key == ends.top) marks[x] += static_cast<float>(channels);
        if (key == ends.bottom) marks[x] += 1;
      });
    }
    for (Index x = 0; clipping && x < light.columns; ++x) {
      marks[x] = marks[x] >= static_cast<float>(channels) ? 1.0F : 0.0F;
    }
  });
  return clipping;
}

void read_continuous(const Image& image, const QuadTreeOptions& options, View<float> light,
                     const Execution& execution) {
  const Survey range = survey(image, execution);
  const Transfer transfer(image, options, range.low, range.high);
  for_rows(image.shape, execution, [&](Index y, int) {
    std::fill_n(light.row(y), light.columns, 0.0F);
    for (int channel = 0; channel < channel_count(image); ++channel) {
      const double share = luminance_share(image, channel);
      for_stored_values(image, channel, y, [&](Index x, double value) {
        light(y, x) += static_cast<float>(share * transfer(value));
      });
    }
  });
}

}  // namespace

bool recover_light(const Image& image, const QuadTreeOptions& options, View<float> light,
                   View<float> left_out, const Execution& execution) {
  require_finite(image, execution);
  Census census(image);
  for (Index y = 0; y < image.shape.rows && !census.full(); ++y) {
    checkpoint(execution);
    for (int channel = 0; channel < channel_count(image); ++channel) {
      for_stored_values(image, channel, y, [&](Index x, double value) {
        if (!is_missing(options, y, x)) census.add(value);
      });
    }
  }
  require(!census.empty(), "every pixel is missing");

  bool clipping = false;
  if (census.full()) {
    read_continuous(image, options, light, execution);
  } else {
    clipping = read_quantised(image, census, options, light, left_out, execution);
  }
  if (options.missing.data == nullptr) return clipping;
  for_rows(image.shape, execution, [&](Index y, int) {
    for (Index x = 0; x < light.columns; ++x) {
      left_out(y, x) = is_missing(options, y, x) ? 1 : clipping ? left_out(y, x) : 0;
    }
  });
  return true;
}

}  // namespace striate
