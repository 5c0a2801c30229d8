// Scratch memory, which each thread recycles so that a repeated call allocates nothing.
//
// Declare a Buffer or a List as a plain local. When it goes out of scope, its block of memory stays
// with the thread, and serves the next request of about that size. release_workspaces() frees them.
#pragma once

#include <cstddef>
#include <memory>
#include <type_traits>
#include <utility>
#include <vector>

#include "runtime/index.hpp"

namespace striate {

// Blocks are 64-byte aligned. `bytes` must be the same in both calls.
void* take_block(std::size_t bytes);
void return_block(void* block, std::size_t bytes) noexcept;
void free_idle_blocks() noexcept;  // the calling thread's

struct BlockReturner {
  std::size_t bytes = 0;
  void operator()(void* block) const noexcept { return_block(block, bytes); }
};

// An uninitialised array.
template <class T>
class Buffer {
  static_assert(std::is_trivially_destructible_v<T>);

 public:
  Buffer() = default;
  explicit Buffer(Index count) { reserve(count); }

  // Makes room for `count` elements. Growing discards the contents.
  T* reserve(Index count) {
    if (const Index size = count * Index{sizeof(T)}; size > bytes()) {
      const BlockReturner returner{static_cast<std::size_t>(size)};
      memory_.reset();
      memory_ = {static_cast<T*>(take_block(returner.bytes)), returner};
    }
    return data();
  }

  [[nodiscard]] T* data() const { return memory_.get(); }
  [[nodiscard]] Index bytes() const {
    return memory_ ? static_cast<Index>(memory_.get_deleter().bytes) : 0;
  }
  T& operator[](Index i) const { return data()[i]; }

 private:
  std::unique_ptr<T, BlockReturner> memory_;
};

template <class T>
struct Recycler {
  using value_type = T;

  Recycler() = default;
  template <class Other>
  Recycler(const Recycler<Other>& /*other*/) {}  // NOLINT(google-explicit-constructor)

  T* allocate(std::size_t count) { return static_cast<T*>(take_block(count * sizeof(T))); }
  void deallocate(T* block, std::size_t count) noexcept {
    return_block(static_cast<void*>(block), count * sizeof(T));
  }
  bool operator==(const Recycler&) const = default;
};

// A vector in scratch memory. Free it on the thread that filled it, or its block is not recycled.
template <class T>
using List = std::vector<T, Recycler<T>>;

}  // namespace striate
