// Finding a target from its empty scene.
#include <algorithm>
#include <cmath>
#include <span>

#include "image/pixels.hpp"
#include "runtime/parallel.hpp"
#include "runtime/require.hpp"
#include "target/blobs.hpp"
#include "target/changes.hpp"
#include "target/layout.hpp"

namespace striate {
namespace {

using namespace striate::target;

// A pixel has changed if it differs by this many times the median, which measures compression
// noise, and by this share of the largest difference, which passes over ringing beside the target.
constexpr float kTimesNoise = 8;
constexpr float kShareOfLargest = 0.08F;
constexpr double kNoiseSamples = 1024;
constexpr double kSpeckShare = 0.05;

// Rows of both scenes as T, alike wherever they are ignored. Rows that are T already are not
// copied.
template <class T>
class Rows {
 public:
  Rows(const Image& scene, const Image& empty, Mask ignore, const Execution& execution)
      : pair_{scene, empty},
        channels_(scene.colour || empty.colour ? 3 : 1),
        ignore_(ignore),
        copies_({2 * Index{worker_count(execution)}, channels_ * scene.shape.columns}) {
    for (Image& image : pair_) {
      if (!image.colour) image.channel_stride = 0;
      image.colour = channels_ == 3;
    }
    if (pair_[0].sample == Sample::float64 || pair_[1].sample == Sample::float64) {
      levels_ = shared_levels(scene, empty, execution);
    }
  }

  RowPair<T> operator()(Index y, int worker) {
    const Index columns = pair_[0].shape.columns;
    RowPair<T> rows{read(0, y, worker), read(1, y, worker), columns, channels_};
    if (ignore_.data == nullptr) return rows;
    T* copy = &copies_(2 * Index{worker}, 0);
    for (Index i = 0; i < columns * channels_; ++i) {
      copy[i] = ignore_(y, i / channels_) != 0 ? rows.empty[i] : rows.scene[i];
    }
    rows.scene = copy;
    return rows;
  }

 private:
  // Units in which float32 holds the differences.
  static Survey shared_levels(const Image& scene, const Image& empty, const Execution& execution) {
    const Survey with = robust_survey(scene, execution);
    const Survey without = survey(empty, execution);
    const double reach = std::max(std::max(with.high, without.high) - with.mean,
                                  with.mean - std::min(with.low, without.low));
    return {.mean = with.mean, .scale = reach > 1e-300 ? reach : 1};
  }

  const T* read(int which, Index y, int worker) {
    const Image& image = pair_[which];
    const std::byte* row = image.data + y * image.row_stride;
    const bool packed = image.column_stride == channels_ * Index{sizeof(T)} &&
                        (channels_ == 1 || image.channel_stride == Index{sizeof(T)}) &&
                        reinterpret_cast<std::uintptr_t>(row) % sizeof(T) == 0;
    const Sample own = std::is_same_v<T, float> ? Sample::float32 : Sample::uint8;
    if (packed && image.sample == own && !levels_) return reinterpret_cast<const T*>(row);
    T* copy = &copies_(2 * Index{worker} + which, 0);
    if constexpr (std::is_same_v<T, float>) {
      read_channels(image, y, levels_.value_or(Survey{}), copy);
    } else {
      for (Index x = 0; x < image.shape.columns; ++x) {
        for (int c = 0; c < channels_; ++c) {
          copy[x * channels_ + c] =
              std::to_integer<T>(row[x * image.column_stride + c * image.channel_stride]);
        }
      }
    }
    return copy;
  }

  Image pair_[2];
  int channels_;
  std::optional<Survey> levels_;
  Mask ignore_;
  Plane<T> copies_;
};

template <class T>
float difference_at(const RowPair<T>& rows, Index x) {
  float most = 0;
  for (Index i = x * rows.channels; i < (x + 1) * rows.channels; ++i) {
    most = std::max(most, std::abs(static_cast<float>(rows.scene[i] - rows.empty[i])));
  }
  return most;
}

// `largest` is each row's.
float threshold(std::span<float> samples, std::span<const float> largest) {
  const float least = kShareOfLargest * std::ranges::max(largest);
  const auto quiet = [=](float sample) { return kTimesNoise * sample <= least; };
  if (std::ranges::count_if(samples, quiet) > std::ssize(samples) / 2) return least;
  const auto median = samples.begin() + std::ssize(samples) / 2;
  std::ranges::nth_element(samples, median);
  return kTimesNoise * *median;
}

template <class T>
void mark_changes(Rows<T> rows, View<std::uint8_t> out, const Execution& execution) {
  // An odd step does not lock on to a JPEG's blocks.
  const Index step = static_cast<Index>(std::sqrt(out.shape().size() / kNoiseSamples)) | 1;
  Plane<float> samples({ceil_div(out.rows, step), ceil_div(out.columns, step)});
  List<float> largest(out.rows);
  for_rows(out.shape(), execution, [&](Index y, int worker) {
    const RowPair<T> pair = rows(y, worker);
    largest[y] = dispatch<ChangeKernels>([&](auto k) { return k.largest(pair); });
    if (y % step != 0) return;
    float* sample = &samples(y / step, 0);
    for (Index x = 0; x < out.columns; x += step) *sample++ = difference_at(pair, x);
  });
  const float least = threshold({&samples[0], static_cast<std::size_t>(samples.size())}, largest);
  for_rows(out.shape(), execution, [&](Index y, int worker) {
    std::fill_n(out.row(y), out.columns, std::uint8_t{0});
    if (largest[y] <= least) return;
    dispatch<ChangeKernels>([&](auto k) { k.mark(rows(y, worker), least, out.row(y)); });
  });
}

}  // namespace

bool changed_mask(const Image& scene, const Image& empty, View<std::uint8_t> out, Mask ignore,
                  const Execution& execution) {
  require_finite(scene, execution);
  require_finite(empty, execution);
  require(scene.shape == empty.shape, "the scene has size ", scene.shape,
          ", but the empty scene has size ", empty.shape);
  require_fit(ignore, scene.shape, "the mask of things to ignore");
  require_planes(Stack(out, 1, 0), 1, scene.shape);
  if (scene.sample == Sample::uint8 && empty.sample == Sample::uint8) {
    mark_changes(Rows<std::uint8_t>(scene, empty, ignore, execution), out, execution);
  } else {
    mark_changes(Rows<float>(scene, empty, ignore, execution), out, execution);
  }
  const auto [top, left, shape] = bounding_region(out);
  if (shape.size() == 0) return false;

  // Parts of a camouflaged target match what lay beneath it.
  Marks marks({shape.rows + 2 * kBlobMargin, shape.columns + 2 * kBlobMargin});
  for (Index y = 0; y < shape.rows; ++y) {
    std::copy_n(&out(top + y, left), shape.columns, &marks(y + kBlobMargin, kBlobMargin));
  }
  close_gaps(marks, execution);
  drop_specks(marks, kSpeckShare, execution);
  for (Index y = 0; y < shape.rows; ++y) {
    std::copy_n(&marks(y + kBlobMargin, kBlobMargin), shape.columns, &out(top + y, left));
  }
  return true;
}

}  // namespace striate
