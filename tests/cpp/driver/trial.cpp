#include "trial.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <stdexcept>

namespace striate::driver {
namespace {

template <class T>
void put(std::byte* to, double value) {
  const auto sample = static_cast<T>(value);
  std::memcpy(to, &sample, sizeof sample);
}

}  // namespace

std::vector<Scenario>& scenarios() {
  static std::vector<Scenario> all;
  return all;
}

Trial::Trial(unsigned seed, Conditions conditions)
    : conditions_(std::move(conditions)), large_(seed % 12 == 11), values_(seed), layouts_(~seed) {}

Index Trial::between(Index least, Index most) {
  return least + static_cast<Index>(values_() % (most - least + 1));
}

double Trial::real(double least, double most) {
  return least + (most - least) * std::ldexp(static_cast<double>(values_()), -32);
}

Index Trial::layout_choice(Index count) {
  return conditions_.strided ? static_cast<Index>(layouts_() % count) : 0;
}

Shape Trial::shape(Index least, Index most) {
  const auto side = [&] {
    if (large_) return 3 * most + between(-16, 16);
    if (one_in(6)) return std::min(between(least, least + 3), most);
    if (!one_in(3)) return between(least, most);
    const Index multiple = 16 * between(1, 1 + most / 16);
    return std::clamp(multiple + between(-1, 1), least, most);
  };
  return {side(), side()};
}

std::vector<double> Trial::content(Shape shape) {
  const Index kind = between(0, 11);
  const double across = real(-1, 1);
  const double down = real(-1, 1);
  std::vector<double> values;
  for (Index y = 0; y < shape.rows; ++y) {
    for (Index x = 0; x < shape.columns; ++x) {
      const double wave = std::sin(across * x + down * y);
      if (kind == 0) {
        values.push_back(std::abs(across));
      } else if (kind < 3) {
        values.push_back(0.1 + 0.2 * static_cast<double>((x / 5 + y / 3) % 5));
      } else {
        values.push_back(kind < 8 ? real(0.3, 0.7) + 0.3 * wave : real(0, 1));
      }
    }
  }
  return values;
}

// Axes go from the innermost out. Each gets a random gap, and all but a row's may run backwards.
std::byte* Trial::lay_out(std::span<const Index> counts, std::span<Index> strides, Index size) {
  Index extent = 1;
  Index first = layout_choice(4);
  const Index skipped = first;
  for (std::size_t axis = 0; axis < counts.size(); ++axis) {
    if (strides[axis] == 0) {
      strides[axis] = extent + (layout_choice(2) ? layout_choice(axis < 1 ? 3 : 19) : 0);
      if (layout_choice(3) == 2) strides[axis] = -strides[axis];
    }
    const Index reach = std::abs(strides[axis]) * std::max<Index>(counts[axis] - 1, 0);
    extent += reach;
    if (strides[axis] < 0) first += reach;
  }
  // All ones is a NaN, which would spread from a gap into the results.
  Block& block = blocks_.emplace_back();
  block.bytes.assign((skipped + extent) * size, std::byte(conditions_.strided ? 0xff : 0));
  block.writable.resize(block.bytes.size());
  return block.bytes.data() + first * size;
}

Trial::Placement Trial::place(Index planes, Shape shape, Index size, bool writable) {
  std::array<Index, 3> strides{1, 0, 0};
  std::byte* first = lay_out(std::array{shape.columns, shape.rows, planes}, strides, size);
  Block& block = blocks_.back();
  for (Index row = 0; writable && row < planes * shape.rows; ++row) {
    const Index offset = row / shape.rows * strides[2] + row % shape.rows * strides[1];
    std::fill_n(block.writable.begin() + (first - block.bytes.data()) + offset * size,
                shape.columns * size, true);
  }
  seal();
  return {first, strides[1], strides[2]};
}

Image Trial::image(Shape shape, bool light) {
  Image image;
  image.shape = shape;
  image.sample = static_cast<Sample>(between(0, 3));
  image.colour = one_in(3);
  const Index size = Index{1} << static_cast<int>(image.sample);
  const double gain = !light && one_in(4) ? std::pow(10, real(-12, 12)) : 1;
  const double offset = !light && one_in(4) ? real(-1000, 1000) : 0;

  // Interleaved, planar or transposed.
  std::array<Index*, 3> axes{&image.channel_stride, &image.column_stride, &image.row_stride};
  std::array<Index, 3> counts{image.colour ? 3 : 1, shape.columns, shape.rows};
  const Index turns = std::max<Index>(layout_choice(4) - 1, 0);
  std::rotate(axes.begin(), axes.begin() + turns, axes.end());
  std::rotate(counts.begin(), counts.begin() + turns, counts.end());
  std::array<Index, 3> strides{};
  std::byte* first = lay_out(counts, strides, size);
  for (int axis = 0; axis < 3; ++axis) *axes[axis] = strides[axis] * size;
  image.data = first;

  for (int channel = 0; channel < (image.colour ? 3 : 1); ++channel) {
    Index i = 0;
    for (const double value : content(shape)) {
      std::byte* to = first + channel * image.channel_stride +
                      i / shape.columns * image.row_stride +
                      i % shape.columns * image.column_stride;
      if (image.sample == Sample::uint8) put<std::uint8_t>(to, value * 255);
      if (image.sample == Sample::uint16) put<std::uint16_t>(to, value * 65535);
      if (image.sample == Sample::float32) put<float>(to, (value + offset) * gain);
      if (image.sample == Sample::float64) put<double>(to, (value + offset) * gain);
      ++i;
    }
  }
  seal();
  return image;
}

std::vector<Image> Trial::images(Shape shape) {
  std::vector<Image> batch(one_in(2) ? 1 : between(2, 5));
  for (Image& each : batch) each = image(shape);
  return batch;
}

void Trial::call(Heap heap, const Call& action) const {
  const Execution execution{.threads = conditions_.threads};
  if (conditions_.around) return conditions_.around(action, execution, heap);
  action(execution);
}

std::vector<double> Trial::finish() {
  for (const Block& block : blocks_) {
    for (std::size_t i = 0; i < block.bytes.size(); ++i) {
      if (block.bytes[i] != block.before[i] && !block.writable[i]) {
        throw std::logic_error("a call wrote to an input, or between an output's rows");
      }
    }
  }
  for (const auto& read : readers_) read();
  return std::move(results_);
}

}  // namespace striate::driver
