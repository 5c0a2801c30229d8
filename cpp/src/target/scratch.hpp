// Temporary lists and grids, whose memory stays with their thread for the next call.
#pragma once

#include <cstddef>
#include <vector>

#include "striate/view.hpp"

namespace striate::target {

// Blocks come in powers of two, so a call that repeats finds one of each size that it needs.
void* take_block(std::size_t bytes);
void keep_block(void* block, std::size_t bytes) noexcept;

template <class T>
struct Recycler {
  using value_type = T;

  Recycler() = default;
  template <class Other>
  Recycler(const Recycler<Other>& /*other*/) {}  // NOLINT(google-explicit-constructor)

  T* allocate(std::size_t count) { return static_cast<T*>(take_block(count * sizeof(T))); }
  void deallocate(T* block, std::size_t count) noexcept { keep_block(block, count * sizeof(T)); }
  bool operator==(const Recycler&) const = default;
};

// Make these on the calling thread, not in a parallel_for, whose workers differ from call to call.
template <class T>
using List = std::vector<T, Recycler<T>>;

template <class T>
class Grid {
 public:
  Grid() = default;
  explicit Grid(Shape size, T value = {}) : shape_(size), values_(size.size(), value) {}

  [[nodiscard]] Shape shape() const { return shape_; }
  [[nodiscard]] Index size() const { return shape_.size(); }
  [[nodiscard]] View<const T> view() const { return {values_.data(), shape_}; }
  T& operator[](Index i) { return values_[i]; }
  const T& operator[](Index i) const { return values_[i]; }
  T& operator()(Index y, Index x) { return values_[y * shape_.columns + x]; }
  const T& operator()(Index y, Index x) const { return values_[y * shape_.columns + x]; }

 private:
  Shape shape_;
  List<T> values_;
};

}  // namespace striate::target
