#include "runtime/scratch.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <new>

#ifdef __linux__
#include <sys/mman.h>
#endif

// AddressSanitizer must be told which bytes of a recycled block are in use.
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(block, bytes)
#define ASAN_UNPOISON_MEMORY_REGION(block, bytes)
#endif

namespace striate {
namespace {

constexpr std::size_t kAlignment = 64;
constexpr int kSizeClasses = 48;

// An idle block starts with the address of the next one.
struct IdleBlock {
  IdleBlock* next;
};

// A thread's idle blocks of one size.
struct Shelf {
  IdleBlock* idle = nullptr;
};

// Lies just before each block. A shelf takes back only its own blocks, so threads that destroy
// what others made, such as cached plans, do not hoard memory.
struct alignas(kAlignment) BlockHeader {
  const Shelf* home;
};

BlockHeader* header_of(void* block) { return static_cast<BlockHeader*>(block) - 1; }

// These have no destructors, so a static object may still return its blocks after thread exit.
thread_local Shelf shelves[kSizeClasses];
thread_local bool thread_has_ended = false;

struct ThreadEnd {
  ~ThreadEnd() {
    free_idle_blocks();
    thread_has_ended = true;
  }
};

// Blocks hold 2^class bytes. The unused end of one is never touched, so it takes no real memory.
int size_class(std::size_t bytes) {
  return static_cast<int>(std::bit_width(std::max(bytes, kAlignment) - 1));
}

void* allocate_block(const Shelf& home, std::size_t size, [[maybe_unused]] std::size_t used) {
  thread_local const ThreadEnd free_at_exit;
  void* memory = ::operator new(sizeof(BlockHeader) + size, std::align_val_t{kAlignment});
  void* block = new (memory) BlockHeader{&home} + 1;
#ifdef __linux__
  // Huge pages make the first touch several times cheaper, and spare the TLB in column passes.
  constexpr std::size_t kPage = 4096;
  if (used >= std::size_t{2} << 20) {
    const std::size_t skip = (0 - reinterpret_cast<std::uintptr_t>(block)) % kPage;
    madvise(static_cast<char*>(block) + skip, size - skip, MADV_HUGEPAGE);
  }
#endif
  return block;
}

void free_block(void* block) { ::operator delete(header_of(block), std::align_val_t{kAlignment}); }

}  // namespace

void* take_block(std::size_t bytes) {
  const int exponent = size_class(bytes);
  if (exponent >= kSizeClasses) throw std::bad_alloc();
  const std::size_t size = std::size_t{1} << exponent;
  Shelf& shelf = shelves[exponent];
  void* block = shelf.idle != nullptr ? std::exchange(shelf.idle, shelf.idle->next)
                                      : allocate_block(shelf, size, bytes);
  ASAN_POISON_MEMORY_REGION(block, size);
  ASAN_UNPOISON_MEMORY_REGION(block, bytes);
  return block;
}

void return_block(void* block, std::size_t bytes) noexcept {
  Shelf& shelf = shelves[size_class(bytes)];
  if (header_of(block)->home != &shelf || thread_has_ended) return free_block(block);
  ASAN_POISON_MEMORY_REGION(block, bytes);
  ASAN_UNPOISON_MEMORY_REGION(block, sizeof(IdleBlock));
  shelf.idle = new (block) IdleBlock{shelf.idle};
}

void free_idle_blocks() noexcept {
  for (Shelf& shelf : shelves) {
    while (shelf.idle != nullptr) free_block(std::exchange(shelf.idle, shelf.idle->next));
  }
}

}  // namespace striate
