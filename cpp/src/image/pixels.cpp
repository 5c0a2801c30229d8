#include "image/pixels.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <cstdint>
#include <limits>

#include "runtime/parallel.hpp"
#include "runtime/require.hpp"
#include "runtime/scratch.hpp"

namespace striate {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr Index kRun = 512;

// Calls use(kernels, first, values, count) on successive runs of row y's grey values. Those are
// doubles, or the row's own floats where they need no conversion.
template <class Use>
void for_greys(const Image& image, Index y, const Use& use) {
  alignas(64) double values[kRun];
  const std::byte* row = image.data + y * image.row_stride;
  const bool in_place = image.sample == Sample::float32 && !image.colour &&
                        image.column_stride == sizeof(float) &&
                        reinterpret_cast<std::uintptr_t>(row) % alignof(float) == 0;
  dispatch<PixelKernels>([&](auto kernels) {
    for (Index first = 0; first < image.shape.columns; first += kRun) {
      const Index count = std::min(kRun, image.shape.columns - first);
      if (in_place) {
        use(kernels, first, reinterpret_cast<const float*>(row) + first, count);
      } else {
        kernels.grey(image, y, first, count, values);
        use(kernels, first, values, count);
      }
    }
  });
}

void refuse_non_finite(const Image& image) {
  for (Index y = 0; y < image.shape.rows; ++y) {
    for_greys(image, y, [&](auto, Index first, const auto* values, Index count) {
      for (Index i = 0; i < count; ++i) {
        require(std::isfinite(values[i]), "the image has a non-finite value (",
                std::isnan(values[i]) ? "NaN" : "infinity", ") at row ", y, ", column ", first + i);
      }
    });
  }
}

// Maps and scans mark gaps with these numbers. One is taken for such a code if it is the image's
// lowest value, and lies further below the others than they lie apart.
void refuse_no_data_code(const Image& image, const Survey& levels) {
  constexpr double kCodes[] = {-999, -9999, -32767, -32768, -99999, -2147483648.0};
  const bool lowest_float = levels.low < -3.39e38 && levels.low > -3.41e38;
  if (!lowest_float && std::ranges::count(kCodes, levels.low) == 0) return;
  double next = levels.high;
  for (Index y = 0; y < image.shape.rows; ++y) {
    for_greys(image, y, [&](auto, Index, const auto* values, Index count) {
      for (Index i = 0; i < count; ++i) {
        if (values[i] > levels.low) next = std::min<double>(next, values[i]);
      }
    });
  }
  require(next == levels.high || next - levels.low < levels.high - next, "the image has pixels of ",
          levels.low, ", far below all others, which looks like a no-data code; mask them, as ",
          "numpy.ma.masked_equal does, or declare the value in the file");
}

}  // namespace

void read_grey(const Image& image, Index y, Index first, Index count, double* out) {
  dispatch<PixelKernels>([&](auto kernels) { kernels.grey(image, y, first, count, out); });
}

void require_mask(View<const std::uint8_t> mask, Shape image) {
  require(mask.data != nullptr && mask.shape() == image, "the mask has size ", mask.shape(),
          ", but the image has size ", image);
  require_whole_rows(mask, "the mask");
}

Survey survey(const Image& image, const Execution& execution) {
  require_pixels(image);

  // The bands depend on the image alone, so the mean does not depend on the threads.
  constexpr Index kMostBands = 256;
  const Index band_rows = std::max(ceil_div(image.shape.rows, kMostBands),
                                   ceil_div(Index{1} << 16, image.shape.columns));
  const Index bands = ceil_div(image.shape.rows, band_rows);
  const double share = 1.0 / static_cast<double>(image.shape.size());
  const Survey nothing{.low = kInfinity, .high = -kInfinity};
  std::array<Survey, kMostBands> parts;
  parallel_for(bands, execution, [&](Index band, int) {
    Survey part = nothing;
    for (Index y = band * band_rows; y < std::min(image.shape.rows, (band + 1) * band_rows); ++y) {
      for_greys(image, y, [&](auto kernels, Index, const auto* values, Index count) {
        kernels.tally(values, count, share, part);
      });
    }
    parts[band] = part;
  });

  Survey whole = nothing;
  for (Index band = 0; band < bands; ++band) {
    whole.mean += parts[band].mean;
    whole.low = std::min(whole.low, parts[band].low);
    whole.high = std::max(whole.high, parts[band].high);
  }
  if (!std::isfinite(whole.mean)) refuse_non_finite(image);
  refuse_no_data_code(image, whole);
  whole.mean = std::clamp(whole.mean, whole.low, whole.high);
  if (!whole.constant()) {
    const double reach = std::max(whole.high - whole.mean, whole.mean - whole.low);
    require(std::isfinite(reach), "the image's values span more than float64 can hold");
    whole.scale = std::ldexp(1.0, std::max(std::ilogb(reach), -1022));
  }
  return whole;
}

std::pair<double, double> rough_quartiles(const Image& image) {
  constexpr Index kSide = 6;
  const auto place = [](Index i, Index size) {
    const Index inset = (2 * std::min(i, kSide - 1 - i) + 1) * size / (2 * kSide);
    return 2 * i < kSide ? inset : size - 1 - inset;
  };
  std::array<double, kSide * kSide> grid{};
  for (Index i = 0; i < kSide * kSide; ++i) {
    read_grey(image, place(i / kSide, image.shape.rows), place(i % kSide, image.shape.columns), 1,
              &grid[i]);
  }
  std::ranges::sort(grid);
  return {grid[grid.size() / 4], grid[grid.size() * 3 / 4 - 1]};
}

Survey robust_survey(const Image& image, const Execution& execution) {
  Survey levels = survey(image, execution);
  // A mean this near the middle of the range is not the work of a few pixels.
  const double gap = std::min(levels.mean - levels.low, levels.high - levels.mean);
  if (gap >= levels.scale / 16 || levels.constant()) return levels;

  const auto [lower, upper] = rough_quartiles(image);
  levels.mean = std::clamp(levels.mean, lower, upper);
  return levels;
}

void require_finite(const Image& image, const Execution& execution) {
  require_pixels(image);
  if (holds_integers(image)) return;
  const Index channels = image.colour ? 3 : 1;
  const bool packed = image.sample == Sample::float32 && image.column_stride == 4 * channels &&
                      (!image.colour || image.channel_stride == 4);
  std::atomic<bool> sure = packed;
  for_rows({packed ? image.shape.rows : 0, image.shape.columns}, execution, [&](Index y, int) {
    const std::byte* row = image.data + y * image.row_stride;
    const auto finite = [&](auto k) { return k.finite(row, image.shape.columns * channels); };
    if (!dispatch<PixelKernels>(finite)) sure = false;
  });
  if (!sure) survey(image, execution);
}

void require_float_range(const Survey& levels) {
  require(levels.scale > 1e-33 && levels.scale < 1e37, "the image's values vary by about ",
          levels.scale, "; float32 results need 1e-33 to 1e37, so rescale the image");
}

void read_row(const Image& image, Index y, const Survey& levels, float* out) {
  for_greys(image, y, [&](auto kernels, Index first, const auto* values, Index count) {
    kernels.normalise(values, count, levels, out + first);
  });
}

void read_channels(const Image& image, Index y, const Survey& levels, float* out) {
  if (!image.colour) return read_row(image, y, levels, out);
  if (image.column_stride == 3 * image.channel_stride) {
    Image samples = channel_of(image, 0);
    samples.column_stride = image.channel_stride;
    samples.shape.columns *= 3;
    return read_row(samples, y, levels, out);
  }
  for (int c = 0; c < 3; ++c) {
    for_greys(channel_of(image, c), y, [&](auto kernels, Index first, auto values, Index count) {
      float run[kRun];
      kernels.normalise(values, count, levels, run);
      for (Index i = 0; i < count; ++i) out[3 * (first + i) + c] = run[i];
    });
  }
}

}  // namespace striate
