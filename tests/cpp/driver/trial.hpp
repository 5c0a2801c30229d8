// One random use of the public API. A scenario draws its arguments from a Trial and hands it each
// call; the tests in manners.cpp then replay the scenario under different conditions.
#pragma once

#include <algorithm>
#include <complex>
#include <functional>
#include <memory>
#include <random>
#include <span>
#include <string>
#include <vector>

#include "striate/execution.hpp"
#include "striate/view.hpp"

namespace striate::driver {

// Whether a repeated call is promised to allocate nothing.
enum class Heap { untouched, used };

using Call = std::function<void(const Execution&)>;

// None of these may change a scenario's results.
struct Conditions {
  bool strided = false;
  int threads = 1;
  // Runs in place of each call, and must end by making it.
  std::function<void(const Call&, const Execution&, Heap)> around = nullptr;
};

class Trial {
 public:
  Trial(unsigned seed, Conditions conditions);

  // Both ends are included.
  Index between(Index least, Index most);
  int integer(int least, int most) { return static_cast<int>(between(least, most)); }
  double real(double least, double most);
  bool one_in(int count) { return between(1, count) == 1; }

  // Often tiny, thin or next to a multiple of the SIMD width. For one seed in 12 it is instead
  // three times `most`, since small jobs stay on one thread.
  Shape shape(Index least = 1, Index most = 100);

  // Noise, stripes, blocks or one value, from 0 to 1.
  std::vector<double> content(Shape shape);

  // Of any type, grey or colour. With `light`, values stay between 0 and 1.
  Image image(Shape shape, bool light = false);
  std::vector<Image> images(Shape shape);

  template <class T>
  View<const T> input(Shape shape, const std::vector<double>& values) {
    const View<T> view = allocate<T>(1, shape, false).first;
    for (Index i = 0; i < shape.size(); ++i) {
      view(i / shape.columns, i % shape.columns) = static_cast<T>(values[i]);
    }
    seal();
    return view;
  }

  // Its elements join the results. Until written, they differ between layouts.
  template <class T>
  Stack<T> outputs(Index planes, Shape shape) {
    const Stack<T> stack = allocate<T>(planes, shape, true);
    readers_.push_back([this, stack] {
      for (Index plane = 0; plane < stack.planes; ++plane) {
        for (Index y = 0; y < stack.first.rows; ++y) {
          record_all(std::span(stack[plane].row(y), stack.first.columns));
        }
      }
    });
    return stack;
  }

  template <class T>
  View<T> output(Shape shape) {
    return outputs<T>(1, shape).first;
  }

  void call(Heap heap, const Call& action) const;

  template <class... Numbers>
  void record(Numbers... numbers) {
    (results_.push_back(static_cast<double>(numbers)), ...);
  }
  void record(std::complex<float> number) { record(number.real(), number.imag()); }
  template <class Range>
  void record_all(const Range& numbers) {
    for (const auto& number : numbers) record(number);
  }

  // All that was recorded or written. Throws std::logic_error if a call wrote anywhere else.
  std::vector<double> finish();

 private:
  // Exactly as large as its view, so that AddressSanitizer sees any access beyond it.
  struct Block {
    std::vector<std::byte> bytes;
    std::vector<std::byte> before;
    std::vector<bool> writable;
  };
  struct Placement {
    std::byte* first;
    Index row_stride;
    Index plane_stride;
  };

  template <class T>
  Stack<T> allocate(Index planes, Shape shape, bool writable) {
    const auto [first, row_stride, plane_stride] = place(planes, shape, sizeof(T), writable);
    return {View<T>(reinterpret_cast<T*>(first), shape, row_stride), planes, plane_stride};
  }
  Placement place(Index planes, Shape shape, Index size, bool writable);
  std::byte* lay_out(std::span<const Index> counts, std::span<Index> strides, Index size);
  void seal() { blocks_.back().before = blocks_.back().bytes; }
  Index layout_choice(Index count);

  Conditions conditions_;
  bool large_;
  std::mt19937 values_;
  std::mt19937 layouts_;
  std::vector<Block> blocks_;
  std::vector<std::function<void()>> readers_;
  std::vector<double> results_;
};

// For outputs of which a call writes only a part.
template <class T>
void clear(const Stack<T>& out) {
  for (Index plane = 0; plane < out.planes; ++plane) {
    for (Index y = 0; y < out.first.rows; ++y)
      std::fill_n(out[plane].row(y), out.first.columns, T{});
  }
}

struct Scenario {
  const char* name;
  void (*play)(Trial&);
};

std::vector<Scenario>& scenarios();

#define SCENARIO_OF(name)                          \
  void play_##name(Trial& trial);                  \
  [[maybe_unused]] const bool listed_##name = [] { \
    scenarios().push_back({#name, play_##name});   \
    return true;                                   \
  }();                                             \
  void play_##name(Trial& trial)

}  // namespace striate::driver
