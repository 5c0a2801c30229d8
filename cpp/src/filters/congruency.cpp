#include "striate/congruency.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numbers>
#include <numeric>

#include "filters/congruency.hpp"
#include "image/pixels.hpp"
#include "image/usual.hpp"
#include "runtime/batch.hpp"
#include "runtime/parallel.hpp"
#include "runtime/require.hpp"
#include "runtime/scratch.hpp"
#include "striate/spectrum.hpp"

namespace striate {
namespace {

using std::numbers::pi;

constexpr int kMaxScales = 16;

// Of the image's range: just above the filters' error, so that flat regions stay at zero.
constexpr double kFloor = 1e-4;
// A stuck pixel is drawn in to this many usual spans, so that its ringing stays local.
constexpr double kMostSpans = 100;

// The responses of an orientation, and of its mirror.
using ResponsePair = std::array<Buffer<float>, 2>;

// Keeps an orientation's responses, and its mirror's, with all of a row's scales together.
class ResponseSink final : public Sink {
 public:
  ResponseSink(const ResponsePair& responses, const CongruencyTerms& terms, int orientation)
      : responses_(responses), terms_(terms), orientation_(orientation) {}

  void take(const Tile& tile) override {
    const Index stride = terms_.stride;
    const Index scale = tile.filter / terms_.orientations;
    float* rows = responses_[tile.filter % terms_.orientations != orientation_].data();
    for (Index y = 0; y < tile.shape.rows; ++y) {
      float* to = rows + ((tile.top + y) * terms_.scales + scale) * 2 * stride;
      std::copy_n(tile.even.row(y), stride, to);
      std::copy_n(tile.odd.row(y), stride, to + stride);
    }
  }

 private:
  const ResponsePair& responses_;
  const CongruencyTerms& terms_;
  int orientation_;
};

// The median over the pixels that are in the mask, if there is one, and in no blank block.
//
// The leading bits of positive floats sort as they do, so they index a histogram with bins 2 to 3%
// wide, inside which the median is interpolated. In units of `range`, the bins ignore exposure.
double median_amplitude(View<const float> even, Index to_odd, double range,
                        View<const std::uint8_t> mask, const UsualValues& usual,
                        const Execution& execution) {
  constexpr int kShift = 19;
  constexpr Index kRun = UsualValues::kBlock;  // rows are padded to whole runs
  static_assert(kMaxLanes % kRun == 0);
  const auto unit = static_cast<float>(1 / (range * range));
  std::array<std::int32_t, 4096> counts{};
  for (Index y = 0; y < even.rows; ++y) {
    if (y % 256 == 255) checkpoint(execution);
    for (Index left = 0; left < even.columns; left += kRun) {
      if (usual.blank(y / kRun, left / kRun) != 0) continue;
      const float* at = even.row(y) + left;
      std::uint32_t bins[kRun];
      for (Index i = 0; i < kRun; ++i) {
        const float squared = at[i] * at[i] + at[i + to_odd] * at[i + to_odd];
        bins[i] = std::bit_cast<std::uint32_t>(unit * squared) >> kShift;
      }
      for (Index i = 0; i < std::min(kRun, even.columns - left); ++i) {
        if (mask.data == nullptr || mask(y, left + i) != 0) ++counts[bins[i]];
      }
    }
  }
  double rank = std::accumulate(counts.begin(), counts.end(), 0.0) / 2;
  require(rank > 0, "the mask is empty: it selects no pixel");
  std::uint32_t bin = 0;
  for (; rank > counts[bin]; ++bin) rank -= counts[bin];
  const auto edge = [](std::uint32_t i) { return std::sqrt(std::bit_cast<float>(i << kShift)); };
  return range * std::lerp(edge(bin), edge(bin + 1), rank / counts[bin]);
}

// Noise amplitudes follow Rayleigh's law, and shrink in proportion to the wavelength.
double threshold_per_median(const LogGaborBank& bank, double k) {
  double scales = 0;
  for (const double wavelength : bank.wavelengths) scales += bank.wavelengths[0] / wavelength;
  return scales / std::sqrt(std::log(4.0)) * (std::sqrt(pi / 2) + k * std::sqrt(2 - pi / 2));
}

void check(const LogGaborBank& bank, const CongruencySettings& settings) {
  require_within("scales", bank.scales(), 2, kMaxScales);
  require_within("orientations", bank.orientations, 2, 360);
  require_within("k", settings.k, 0, 1000);
  require_within("cutoff", settings.cutoff, 0, 1);
  require_within("gain", settings.gain, 0, 1000);
}

// The spectrum of the image, in which any stuck pixel is no more than kMostSpans out.
Spectrum tamed_spectrum(const BankPlan& plan, const Image& image, const UsualValues& usual,
                        const Execution& execution) {
  const double reach = kMostSpans * usual.span();
  if (usual.overshoot <= reach) return {plan, image, execution};
  const List<Index> stuck = find_stuck_pixels(image, usual, execution);
  if (stuck.empty()) return {plan, image, execution};
  Plane<double> grey(image.shape);
  for_rows(image.shape, execution,
           [&](Index y, int) { read_grey(image, y, 0, image.shape.columns, &grey(y, 0)); });
  for (const Index i : stuck) grey[i] = std::clamp(grey[i], usual.low - reach, usual.high + reach);
  return {plan, grey.view(), execution};
}

// The range that sets the floor: the usual one, so that a few bright spots hide no faint edge, but
// not so far below the whole that the filters' error would show. Where almost all of the image is
// flat, those spots are the picture.
double guarded_range(double whole, const UsualValues& usual) {
  return usual.span() < 1e-4 * whole ? whole : std::max(usual.span(), whole / 300);
}

void measure(const BankPlan& plan, const Image& image, const CongruencySettings& settings,
             const CongruencyMaps& out, const Execution& execution) {
  const LogGaborBank& bank = plan.bank();
  const Shape shape = plan.shape();
  require(image.shape == shape, "the image is ", image.shape, ", but the plan is for ", shape);
  survey(image, execution);  // for its checks, before a no-data code can pass for stuck pixels
  const UsualValues usual(image, settings.mask, execution);
  const Spectrum spectrum = tamed_spectrum(plan, image, usual, execution);
  CongruencyTerms terms{};
  terms.stride = round_up(shape.columns, kMaxLanes);
  terms.scales = bank.scales();
  terms.orientations = bank.orientations;
  const double range =
      spectrum.constant() ? 1 : guarded_range(spectrum.range(), usual) / spectrum.scale();
  terms.floor = static_cast<float>(kFloor * range);
  terms.cutoff = static_cast<float>(settings.cutoff);
  terms.gain = static_cast<float>(settings.gain);
  const Index row_size = 2 * terms.stride * terms.scales;
  const Index sums_size = kCongruencySums * terms.stride;
  ResponsePair responses;
  for (Buffer<float>& each : responses) each.reserve(shape.rows * row_size);
  const Buffer<float> sums(shape.rows * sums_size);

  for (int orientation = 0; 2 * orientation <= bank.orientations; ++orientation) {
    const int pair[2] = {orientation, (bank.orientations - orientation) % bank.orientations};
    const int members = pair[0] == pair[1] ? 1 : 2;
    std::array<int, 2 * std::size_t{kMaxScales}> filters{};
    for (int i = 0; i < members * terms.scales; ++i) {
      filters[i] = i / members * bank.orientations + pair[i % members];
    }
    ResponseSink sink(responses, terms, orientation);
    spectrum.stream({.energy = false,
                     .response = true,
                     .filters = std::span(filters).first(members * bank.wavelengths.size()),
                     .in_order = true,
                     .normalised = true},
                    sink, execution);

    CongruencyTerms own[2] = {terms, terms};
    parallel_for(members, execution, [&](Index i, int) {
      const double median = median_amplitude({responses[i].data(), shape, row_size}, terms.stride,
                                             range, settings.mask, usual, execution);
      own[i].threshold = std::max(
          terms.floor, static_cast<float>(median * threshold_per_median(bank, settings.k)));
      own[i].cos = static_cast<float>(std::cos(pi * pair[i] / bank.orientations));
      own[i].sin = static_cast<float>(std::sin(pi * pair[i] / bank.orientations));
    });

    constexpr Index kRows = 8;
    for_runs(shape.rows, kRows, execution, [&](Index top, Index bottom, int) {
      dispatch<CongruencyKernels>([&](auto kernels) {
        for (Index y = top; y < bottom; ++y) {
          for (int i = 0; i < members; ++i) {
            kernels.add_orientation(own[i], responses[i].data() + y * row_size, orientation == 0,
                                    &sums[y * sums_size]);
          }
          if (orientation < bank.orientations / 2) continue;
          kernels.conclude(terms, &sums[y * sums_size], shape.columns, out.edges.row(y),
                           out.corners.row(y), out.orientation.row(y), out.phase.row(y));
        }
      });
    });
  }
}

}  // namespace

LogGaborBank congruency_bank(const CongruencyFilters& filters) {
  require_within("scales", filters.scales, 2, kMaxScales);
  require_within("ratio", filters.ratio, 1.01, 100);
  require_within("sigma_ratio", filters.sigma_ratio, 0.01, 0.98);
  const double full_width = 2 * std::sqrt(2 * std::numbers::ln2);
  LogGaborBank bank{.wavelengths = {},
                    .orientations = filters.orientations,
                    .bandwidth_octaves = -full_width * std::log2(filters.sigma_ratio),
                    .bandwidth_degrees = 360.0 / std::max(1, filters.orientations),
                    .boundary = filters.boundary,
                    .spread = Spread::raised_cosine,
                    .cutoff = 0.45};
  for (int scale = 0; scale < filters.scales; ++scale) {
    bank.wavelengths.push_back(filters.min_wavelength * std::pow(filters.ratio, scale));
  }
  validate(bank);
  return bank;
}

void phase_congruency(const BankPlan& plan, const Image& image, const CongruencySettings& settings,
                      const CongruencyMaps& out, const Execution& execution) {
  phase_congruency(plan, {&image, 1}, settings, {&out, 1}, execution);
}

void phase_congruency(const BankPlan& plan, std::span<const Image> images,
                      const CongruencySettings& settings, std::span<const CongruencyMaps> out,
                      const Execution& execution) {
  check(plan.bank(), settings);
  require(out.size() == images.size(), "there are ", images.size(), " images, but ", out.size(),
          " sets of maps");
  for (const CongruencyMaps& maps : out) {
    for (const View<float>& map : {maps.edges, maps.corners, maps.orientation, maps.phase}) {
      require_planes(Stack(map, 1, 0), 1, plan.shape());
    }
  }
  if (settings.mask.data != nullptr) require_mask(settings.mask, plan.shape());
  for_batch("image", std::ssize(images), plan.shape().size(), execution,
            [&](Index i) { measure(plan, images[i], settings, out[i], execution); });
}

}  // namespace striate
