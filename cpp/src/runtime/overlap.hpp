// The check that a caller's output can be written without spoiling an input, or itself.
#pragma once

#include <span>

#include "striate/view.hpp"

namespace striate {

// Sizes and strides are in bytes.
void require_bytes_apart(std::span<const Image> inputs, Stack<const std::byte> out);

// An output may lie between an input's rows, as the two halves of one picture do.
template <class T>
void require_apart(std::span<const Image> inputs, const Stack<T>& out) {
  constexpr Index kSize = sizeof(T);
  const View<const std::byte> first(reinterpret_cast<const std::byte*>(out.first.data),
                                    {out.first.rows, out.first.columns * kSize},
                                    out.first.stride * kSize);
  require_bytes_apart(inputs, {first, out.planes, out.stride * kSize});
}

template <class T>
void require_apart(const Image& input, const Stack<T>& out) {
  require_apart({&input, 1}, out);
}

template <class T>
void require_apart(const Image& input, const View<T>& out) {
  require_apart(input, Stack<T>(out, 1, 0));
}

}  // namespace striate
