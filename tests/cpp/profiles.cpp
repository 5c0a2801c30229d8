#include "striate/profiles.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "striate/quad_tree.hpp"

using namespace striate;

TEST_CASE("profiles of a ramp point uphill, and have the slope of their direction") {
  for (const Shape shape : {Shape{64, 200}, {301, 257}}) {
    std::vector<double> ramp(shape.size());
    for (Index i = 0; i < shape.size(); ++i) {  // The small term keeps it from being dequantised.
      ramp[i] = static_cast<double>(i % shape.columns) + 1e-9 * static_cast<double>(i);
    }
    const QuadTree tree(Image(ramp.data(), shape));
    CHECK(tree.levels()[4].columns == (shape.columns + 15) / 16);

    // The mean, and the difference of the two halves' means over their distance.
    std::vector<float> filters(2 * kProfileLength, 1.0F / 64);
    for (Index i = 0; i < 64; ++i) filters[64 + i] = (i < 32 ? -1.0F : 1.0F) / 1024;
    std::vector<float> last_sample(kProfileLength, 0);
    last_sample.back() = 1;
    const ProfileBasis basis{{filters.data(), {2, 64}}, {last_sample.data(), {64, 1}}, 1};

    constexpr Index kCount = 5003;
    std::vector<float> values(kCount * 7);
    const ProfileOutputs out{{values.data(), {kCount, 1}, 7},
                             {values.data() + 1, {kCount, 4}, 7},
                             {values.data() + 5, {kCount, 2}, 7}};
    const ProfileCounts counts = sample_profiles(tree.levels(), basis, {}, out, {.threads = 2});
    CHECK(counts.bin_starts.back() + counts.flat == kCount);
    float slope_error = 0;
    float end_error = 0;
    for (Index row = 0; row < counts.bin_starts.back(); ++row) {
      const float slope = out.jets(row, 0) * static_cast<float>(shape.columns - 1);
      const float step = std::hypot(out.places(row, 2), out.places(row, 3));
      slope_error = std::max(slope_error, std::abs(slope - out.places(row, 2)) / step);
      if (slope > 0.9F * step) {
        end_error = std::max(end_error, std::abs(out.coordinates(row, 0) - 31.5F));
      }
    }
    // Rounding to pixels moves each half's mean by up to half a pixel, over a distance of 32.
    CHECK(slope_error < 1.0F / 32);
    CHECK(end_error < 1.5F);

    CHECK_THROWS_AS(sample_profiles(tree.levels(), basis, {.first_level = 3}, out),
                    std::invalid_argument);
  }
}
