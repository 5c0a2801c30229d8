#include "target/scratch.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <new>

#include "runtime/buffer.hpp"

namespace striate::target {
namespace {

// An idle block holds the link to the next of its size.
struct Link {
  std::unique_ptr<Link, FreeAligned> next;
};

class Shelves {
 public:
  Shelves() = default;
  Shelves(const Shelves&) = delete;
  Shelves& operator=(const Shelves&) = delete;
  ~Shelves() {
    for (Link& shelf : shelves_) {
      while (shelf.next) shelf.next = std::move(shelf.next->next);
    }
  }

  Link& operator[](std::size_t size) { return shelves_[std::countr_zero(size)]; }

 private:
  std::array<Link, 64> shelves_;
};

std::size_t block_size(std::size_t bytes) { return std::bit_ceil(std::max(bytes, sizeof(Link))); }

}  // namespace

void* take_block(std::size_t bytes) {
  const std::size_t size = block_size(bytes);
  const Lease<Shelves> shelves;
  Link& shelf = (*shelves)[size];
  if (!shelf.next) return allocate_aligned(static_cast<Index>(size));
  Link* block = shelf.next.release();
  shelf.next = std::move(block->next);
  return block;
}

void keep_block(void* block, std::size_t bytes) noexcept {
  const Lease<Shelves> shelves;
  Link& shelf = (*shelves)[block_size(bytes)];
  shelf.next.reset(new (block) Link{std::move(shelf.next)});
}

}  // namespace striate::target
