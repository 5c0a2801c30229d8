#include "target/layout.hpp"

#include <algorithm>
#include <cmath>

#include "runtime/require.hpp"
#include "runtime/scratch.hpp"

namespace striate::target {
namespace {

Region joined(const Region& a, const Region& b) {
  if (a.shape.size() == 0) return b;
  if (b.shape.size() == 0) return a;
  const Index top = std::min(a.top, b.top);
  const Index left = std::min(a.left, b.left);
  return {top, left, {std::max(bottom(a), bottom(b)) - top, std::max(right(a), right(b)) - left}};
}

void require_positive(std::optional<double> value, const char* name) {
  if (value) require(*value > 0 && std::isfinite(*value), name, " must be above 0, not ", *value);
}

}  // namespace

void require_fit(Mask mask, Shape scene, const char* name) {
  require(mask.data == nullptr || mask.shape() == scene, name, " has size ", mask.shape(),
          ", but the scene has size ", scene);
}

Layout::Layout(Shape scene, Mask target, const Viewing& viewing, Target need)
    : scene_(scene), target_(target), viewing_(viewing), reach_{0, 0, scene} {
  require_image_shape(scene);
  require_fit(target, scene, "the mask");
  require_fit(viewing.surround, scene, "the surround");
  require_fit(viewing.ignore, scene, "the mask of things to ignore");
  require_positive(viewing.pixels_per_degree, "pixels_per_degree");
  require_positive(viewing.surround_degrees, "a surround in degrees");
  pixels_per_degree_ = viewing.pixels_per_degree.value_or(longer(scene) / kDefaultDegrees);

  if (target.data != nullptr) target_region_ = bounding_region(target);
  require(
      target_region_.shape.size() > 0 || (need == Target::optional && !viewing.surround_degrees),
      "the mask is empty: it selects no pixel");
  if (viewing.surround_degrees) {
    reach_ = grown(target_region_, *viewing.surround_degrees * pixels_per_degree_, scene);
  }
  const bool by_mask = viewing.surround.data != nullptr && !viewing.surround_degrees;
  window_ = by_mask ? joined(bounding_region(viewing.surround), target_region_) : reach_;
  require_both_roles();
}

void Layout::require_both_roles() const {
  List<Role> row(window_.shape.columns);
  bool has_target = target_region_.shape.size() == 0;
  bool has_surround = false;
  for (Index y = window_.top; y < bottom(window_) && !(has_target && has_surround); ++y) {
    if (has_surround && y < target_region_.top) continue;
    roles(y, window_.left, window_.shape.columns, row.data());
    has_target = has_target || std::ranges::count(row, Role::target) > 0;
    has_surround = has_surround || std::ranges::count(row, Role::surround) > 0;
  }
  require(has_target, "the whole target lies under the mask of things to ignore");
  require(has_surround || viewing_.surround.data != nullptr || viewing_.ignore.data != nullptr,
          "the mask is full: it leaves no background to compare the target against");
  require(has_surround, "the surround is empty once the target and what is ignored are taken out");
}

void Layout::roles(Index y, Index left, Index count, Role* out) const {
  std::fill_n(out, count, Role::other);
  const Index from = std::max(reach_.left, left);
  const Index to = std::min(right(reach_), left + count);
  if (y >= reach_.top && y < bottom(reach_) && from < to) {
    std::fill(out + (from - left), out + (to - left), Role::surround);
  }
  const auto paint = [=](Mask mask, bool where, Role role) {
    if (mask.data == nullptr) return;
    const std::uint8_t* marks = mask.row(y) + left;
    for (Index x = 0; x < count; ++x) out[x] = (marks[x] != 0) == where ? role : out[x];
  };
  paint(viewing_.surround, false, Role::other);
  paint(target_, true, Role::target);
  paint(viewing_.ignore, true, Role::ignored);
}

}  // namespace striate::target
