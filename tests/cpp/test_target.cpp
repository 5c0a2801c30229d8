#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "striate/target.hpp"

using namespace striate;

namespace {

constexpr Shape kShape{90, 130};
constexpr Index kStride = 140;

// Upright stripes of green, with padded rows, and a square of another colour.
struct Scene {
  explicit Scene(std::uint8_t red)
      : pixels(3 * kShape.rows * kStride), marks(kShape.rows * kStride) {
    for (Index y = 0; y < kShape.rows; ++y) {
      for (Index x = 0; x < kShape.columns; ++x) {
        const bool inside = y >= 30 && y < 50 && x >= 60 && x < 85;
        marks[y * kStride + x] = inside ? 255 : 0;
        pixels[3 * (y * kStride + x)] = inside ? red : 40;
        pixels[3 * (y * kStride + x) + 1] = inside ? 120 : green(x);
      }
    }
  }
  static std::uint8_t green(Index x) { return x % 6 < 3 ? 100 : 140; }
  [[nodiscard]] Image image() const { return Image::rgb(pixels.data(), kShape, 3 * kStride); }
  [[nodiscard]] Mask mask() const { return {marks.data(), kShape, kStride}; }

  std::vector<std::uint8_t> pixels;
  std::vector<std::uint8_t> marks;
};

}  // namespace

TEST_CASE("a redder target is more distinct and has a cleaner outline") {
  const Scene faint(50);
  const Scene bold(250);
  const Parts parts = distinctness_parts(bold.image(), bold.mask());
  CHECK(distinctness_score(parts) >
        distinctness_score(distinctness_parts(faint.image(), faint.mask())) + 1);
  const double area = 500 * std::pow(kDefaultDegrees / 130, 2);
  CHECK(std::exp(-parts[kSize]) == doctest::Approx(1 / area + 1.0 / 16));
  CHECK(gabrat(bold.image(), bold.mask()) < gabrat(faint.image(), faint.mask()));
}

TEST_CASE("maps do not change the parts") {
  const Scene scene(200);
  const Viewing viewing{.pixels_per_degree = 16, .surround_degrees = 0.5};
  const Shape shape = distinctness_shape(kShape, scene.mask(), viewing);
  std::vector<float> planes(4 * shape.size());
  std::vector<Role> roles(shape.size());
  const DistinctnessMaps maps{
      {planes.data(), 3, shape}, {planes.data() + 3 * shape.size(), shape}, {roles.data(), shape}};
  CHECK(distinctness_parts(scene.image(), scene.mask(), Encoding::srgb, viewing, &maps) ==
        distinctness_parts(scene.image(), scene.mask(), Encoding::srgb, viewing));
  CHECK(maps.roles(shape.rows / 2, shape.columns / 2) == Role::target);
  CHECK(maps.roles(0, 0) == Role::other);
}

TEST_CASE("the map peaks on the square, and a copy of the square hides worse near the fixation") {
  const Scene scene(250);
  std::vector<float> values(kShape.size());
  const std::array sizes{24.0};
  CHECK(distinctness_map(scene.image(), {values.data(), kShape}, sizes) >= 0);
  const Index peak = std::ranges::max_element(values) - values.begin();
  CHECK(scene.mask()(peak / kShape.columns, peak % kShape.columns) != 0);

  const std::vector<std::uint8_t> red(3 * 9 * 9, 250);
  const std::vector<float> opacity(9 * 9, 1);
  const Cutout cutout{Image::rgb(red.data(), {9, 9}, 3 * 9), {opacity.data(), {9, 9}}};
  CHECK(placement_region(kShape, cutout).shape == Shape{76, 116});
  float scores[2];
  placement_map(Scene(40).image(), cutout, {scores, {1, 2}}, 2, Encoding::srgb,
                {.fixation = Fixation{30, 45}});
  CHECK(scores[0] > scores[1] + 1);
}

TEST_CASE("painting out restores the stripes") {
  const Scene scene(250);
  const Region hole = bounding_region(scene.mask());
  REQUIRE(hole.shape == Shape{20, 25});
  std::vector<double> patch(3 * hole.shape.size());
  const Stack<double> out(patch.data(), 3, hole.shape);
  paint_out(scene.image(), scene.mask(), out);
  for (Index x = 0; x < hole.shape.columns; ++x) {
    CHECK(255 * out[1](10, x) == doctest::Approx(Scene::green(hole.left + x)).epsilon(1e-4));
  }
}

TEST_CASE("target measures refuse bad masks and can be cancelled") {
  const Scene scene(250);
  CHECK_THROWS_AS(gabrat(scene.image(), {}), std::invalid_argument);
  CHECK_THROWS_AS(gabrat(scene.image(), {scene.marks.data(), {9, 9}}), std::invalid_argument);
  CHECK_THROWS_AS(paint_out(scene.image(), scene.mask(), {}), std::invalid_argument);
  const Execution stop{.cancelled = [] { return true; }};
  CHECK_THROWS_AS(
      distinctness_parts(scene.image(), scene.mask(), Encoding::srgb, {}, nullptr, stop),
      Cancelled);
}
