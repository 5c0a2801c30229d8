/// \file
/// Non-owning views over the caller's memory. x is the column and y the row.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace striate {

using Index = std::ptrdiff_t;

/// The most pixels in one image, and the longest side.
inline constexpr Index kMaxPixels = Index{1} << 30;
inline constexpr Index kMaxSide = Index{1} << 20;

struct Shape {
  Index rows = 0;
  Index columns = 0;

  [[nodiscard]] constexpr Index size() const { return rows * columns; }
  friend constexpr bool operator==(Shape, Shape) = default;
};

/// A matrix whose rows are contiguous and lie `stride` elements apart.
template <class T>
struct View {
  T* data = nullptr;
  Index rows = 0;
  Index columns = 0;
  Index stride = 0;

  constexpr View() = default;
  constexpr View(T* first, Shape size) : View(first, size, size.columns) {}
  constexpr View(T* first, Shape size, Index row_stride)
      : data(first), rows(size.rows), columns(size.columns), stride(row_stride) {}
  template <class U>
    requires std::same_as<const U, T> && (!std::same_as<U, T>)
  constexpr View(View<U> other) : View(other.data, other.shape(), other.stride) {}

  [[nodiscard]] constexpr Shape shape() const { return {rows, columns}; }
  [[nodiscard]] constexpr T* row(Index y) const { return data + y * stride; }
  constexpr T& operator()(Index y, Index x) const { return row(y)[x]; }
};

/// `planes` views of one shape that lie `stride` elements apart.
template <class T>
struct Stack {
  View<T> first;
  Index planes = 0;
  Index stride = 0;

  constexpr Stack() = default;
  constexpr Stack(T* data, Index count, Shape size) : Stack({data, size}, count, size.size()) {}
  constexpr Stack(View<T> first_plane, Index count, Index plane_stride)
      : first(first_plane), planes(count), stride(plane_stride) {}
  template <class U>
    requires std::same_as<const U, T> && (!std::same_as<U, T>)
  constexpr Stack(Stack<U> other) : Stack(other.first, other.planes, other.stride) {}

  [[nodiscard]] constexpr Shape shape() const { return first.shape(); }
  constexpr View<T> operator[](Index plane) const {
    return {first.data + plane * stride, first.shape(), first.stride};
  }
};

enum class Sample : std::uint8_t { uint8, uint16, float32, float64 };

template <class T>
concept Pixel = std::same_as<T, std::uint8_t> || std::same_as<T, std::uint16_t> ||
                std::same_as<T, float> || std::same_as<T, double>;

/// A read-only image with any strides, in bytes, negative ones included.
///
/// uint8 is divided by 255 and uint16 by 65535. Where a function needs grey, colour becomes
/// 0.2126 R + 0.7152 G + 0.0722 B of the values as stored.
struct Image {
  const std::byte* data = nullptr;  ///< The first pixel's grey or red sample.
  Sample sample = Sample::float32;
  Shape shape;
  Index row_stride = 0;
  Index column_stride = 0;
  Index channel_stride = 0;  ///< From red to green, and from green to blue.
  bool colour = false;

  Image() = default;

  template <class T>
    requires Pixel<std::remove_const_t<T>>
  Image(View<T> grey)
      : data(reinterpret_cast<const std::byte*>(grey.data)),
        sample(sample_of<std::remove_const_t<T>>()),
        shape(grey.shape()),
        row_stride(grey.stride * Index{sizeof(T)}),
        column_stride(sizeof(T)) {}

  /// A contiguous grey image.
  template <Pixel T>
  Image(const T* grey, Shape size) : Image(View<const T>(grey, size)) {}

  /// Interleaved red, green and blue, with rows `row_bytes` apart.
  template <Pixel T>
  static Image rgb(const T* pixels, Shape size, Index row_bytes) {
    Image image(pixels, size);
    image.row_stride = row_bytes;
    image.column_stride = 3 * sizeof(T);
    image.channel_stride = sizeof(T);
    image.colour = true;
    return image;
  }

  /// Interleaved blue, green and red, as OpenCV keeps them.
  template <Pixel T>
  static Image bgr(const T* pixels, Shape size, Index row_bytes) {
    Image image = rgb(pixels + 2, size, row_bytes);
    image.channel_stride = -image.channel_stride;
    return image;
  }

 private:
  template <class T>
  static constexpr Sample sample_of() {
    if constexpr (std::is_integral_v<T>) return sizeof(T) == 1 ? Sample::uint8 : Sample::uint16;
    return sizeof(T) == sizeof(float) ? Sample::float32 : Sample::float64;
  }
};

}  // namespace striate
