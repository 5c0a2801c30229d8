// Scratch memory: aligned buffers, and workspaces that outlive a call.
#pragma once

#include <memory>
#include <type_traits>
#include <utility>

#include "runtime/index.hpp"

namespace striate {

void* allocate_aligned(Index bytes);
struct FreeAligned {
  void operator()(void* memory) const noexcept;
};

// Uninitialised, 64-byte aligned memory that only grows.
template <class T>
class Buffer {
  static_assert(std::is_trivially_destructible_v<T>);

 public:
  Buffer() = default;
  explicit Buffer(Index count) { reserve(count); }

  // Makes room for `count` elements. Growing discards the contents.
  T* reserve(Index count) {
    if (count > capacity_) {
      capacity_ = 0;
      memory_.reset();
      memory_.reset(static_cast<T*>(allocate_aligned(count * Index{sizeof(T)})));
      capacity_ = count;
    }
    return data();
  }

  [[nodiscard]] T* data() const { return memory_.get(); }
  [[nodiscard]] Index bytes() const { return capacity_ * Index{sizeof(T)}; }
  T& operator[](Index i) const { return data()[i]; }

 private:
  std::unique_ptr<T, FreeAligned> memory_;
  Index capacity_ = 0;
};

// A workspace that no call is using, in its thread's list.
struct IdleWorkspace {
  virtual ~IdleWorkspace() = default;
  const void* kind = nullptr;
  std::unique_ptr<IdleWorkspace> next;
};

std::unique_ptr<IdleWorkspace> take_workspace(const void* kind);
void return_workspace(std::unique_ptr<IdleWorkspace> workspace) noexcept;
void release_own_workspaces();

// Borrows this thread's `Workspace` (any struct of buffers), so that a repeated call allocates
// nothing. Nested leases get distinct ones. Lease on the calling thread, and keep one slot per
// worker inside, sized before the parallel_for.
template <class Workspace>
class Lease {
 public:
  Lease() : held_(take_workspace(&kind_)) {
    if (!held_) {
      held_ = std::make_unique<Holder>();
      held_->kind = &kind_;
    }
  }
  ~Lease() { return_workspace(std::move(held_)); }
  Lease(const Lease&) = delete;
  Lease& operator=(const Lease&) = delete;

  Workspace& operator*() const { return static_cast<Holder&>(*held_).workspace; }
  Workspace* operator->() const { return &**this; }

 private:
  struct Holder : IdleWorkspace {
    Workspace workspace;
  };
  static inline char kind_ = 0;  // its address names the type
  std::unique_ptr<IdleWorkspace> held_;
};

}  // namespace striate
