#include "runtime/buffer.hpp"

#include <cstdint>
#include <new>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace striate {
namespace {

constexpr std::align_val_t kAlignment{64};

thread_local std::unique_ptr<IdleWorkspace> idle;

}  // namespace

void* allocate_aligned(Index bytes) {
  void* memory = ::operator new(static_cast<std::size_t>(bytes), kAlignment);
#ifdef __linux__
  // Huge pages make the first touch several times cheaper, and spare the TLB in column passes.
  constexpr Index kPage = 4096;
  if (bytes >= Index{2} << 20) {
    const auto skip = static_cast<Index>((0 - reinterpret_cast<std::uintptr_t>(memory)) % kPage);
    madvise(static_cast<char*>(memory) + skip, static_cast<std::size_t>(bytes - skip),
            MADV_HUGEPAGE);
  }
#endif
  return memory;
}

void FreeAligned::operator()(void* memory) const noexcept { ::operator delete(memory, kAlignment); }

std::unique_ptr<IdleWorkspace> take_workspace(const void* kind) {
  for (auto* link = &idle; *link; link = &(*link)->next) {
    if ((*link)->kind == kind) {
      auto found = std::move(*link);
      *link = std::move(found->next);
      return found;
    }
  }
  return nullptr;
}

void return_workspace(std::unique_ptr<IdleWorkspace> workspace) noexcept {
  workspace->next = std::move(idle);
  idle = std::move(workspace);
}

void release_own_workspaces() { idle.reset(); }

}  // namespace striate
