// A 2-D array that owns its scratch memory.
#pragma once

#include "runtime/scratch.hpp"

namespace striate {

// Rows are contiguous, so `plane[i]` runs through all pixels in reading order.
template <class T>
class Plane {
 public:
  Plane() = default;
  explicit Plane(Shape size, const T& value = {}) : shape_(size), values_(size.size(), value) {}

  [[nodiscard]] Shape shape() const { return shape_; }
  [[nodiscard]] Index size() const { return shape_.size(); }
  [[nodiscard]] View<const T> view() const { return {values_.data(), shape_}; }
  [[nodiscard]] View<T> view() { return {values_.data(), shape_}; }
  T& operator[](Index i) { return values_[i]; }
  const T& operator[](Index i) const { return values_[i]; }
  T& operator()(Index y, Index x) { return values_[y * shape_.columns + x]; }
  const T& operator()(Index y, Index x) const { return values_[y * shape_.columns + x]; }

 private:
  Shape shape_;
  List<T> values_;
};

}  // namespace striate
