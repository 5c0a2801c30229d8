// The engine on filters that it has never met, against a direct float64 sum.
#include <doctest/doctest.h>

#include <cmath>
#include <complex>
#include <numbers>
#include <random>
#include <vector>

#include "striate/log_gabor.hpp"

using namespace striate;

namespace {

using Spectra = std::vector<std::complex<double>>;

// Gaussian bumps in the frequency plane: a narrow mirrored pair, and one as wide as the plane.
struct Bumps : FilterSet {
  using FilterSet::FilterSet;

  double gain(int filter, Index ky, Index kx) const {
    const double y = static_cast<double>(ky) / static_cast<double>(period().rows) - 0.04;
    const double x = static_cast<double>(filter == 1 ? -kx : kx) / period().columns - 0.05;
    return std::exp(-(x * x + y * y) * (filter == 2 ? 5 : 4000));
  }
  int count() const override { return 3; }
  int mirror_partner(int filter) const override { return filter == 2 ? -1 : 1 - filter; }
  Passband passband(int filter) const override {
    const auto [rows, columns] = period();
    if (filter == 2) return {{-rows / 2, rows / 2}, {-columns / 2, columns / 2}};
    const Band x{-columns / 40, columns / 8};
    return {{-rows / 40, rows / 8}, filter == 1 ? Band{-x.high, -x.low} : x};
  }
  void add_gains(int filter, float weight, FrequencyBlock block, View<float> sums) const override {
    for (Index i = 0; i < sums.rows; ++i) {
      for (Index j = 0; j < sums.columns; ++j) {
        sums(i, j) += weight * gain(filter, (block.negative_y ? -1 : 1) * (block.y + i),
                                    (block.negative_x ? -1 : 1) * (block.x + j));
      }
    }
  }
};

// Transforms each row by the defining sum, and transposes.
Spectra transform_rows(const Spectra& in, Index columns, int sign) {
  const Index rows = std::ssize(in) / columns;
  Spectra roots(columns);
  for (Index k = 0; k < columns; ++k) {
    roots[k] = std::polar(1.0, sign * 2 * std::numbers::pi * k / columns);
  }
  Spectra out(in.size());
  for (Index i = 0; i < std::ssize(in); ++i) {
    for (Index k = 0; k < columns; ++k) {
      out[k * rows + i / columns] += in[i] * roots[k * (i % columns) % columns];
    }
  }
  return out;
}

// Over the whole period. A Nyquist bin takes the mean of the gains at both signs.
Spectra exact_response(const Bumps& set, int filter, View<const float> image) {
  const auto [rows, columns] = set.period();
  Spectra values;
  for (Index y = 0; y < rows; ++y) {
    for (Index x = 0; x < columns; ++x) {
      values.emplace_back(
          image(y < image.rows ? y : rows - 1 - y, x < image.columns ? x : columns - 1 - x));
    }
  }
  values = transform_rows(transform_rows(values, columns, -1), rows, -1);
  for (Index i = 0; i < std::ssize(values); ++i) {
    const Index y = i / columns;
    const Index x = i % columns;
    double gain = 0;
    for (const Index ky : {2 * y < rows ? y : y - rows, 2 * y <= rows ? y : y - rows}) {
      for (const Index kx :
           {2 * x < columns ? x : x - columns, 2 * x <= columns ? x : x - columns}) {
        gain += set.gain(filter, ky, kx) / 4;
      }
    }
    values[i] *= i == 0 ? 0 : gain / static_cast<double>(values.size());
  }
  return transform_rows(transform_rows(values, columns, 1), rows, 1);
}

}  // namespace

TEST_CASE("any set of filters is within 1e-4 of the direct sum, at smooth and prime sizes") {
  std::mt19937 random(1);
  for (const Shape shape : {Shape{24, 40}, {37, 53}, {22, 127}, {67, 11}}) {
    std::vector<float> pixels(shape.size());
    for (float& pixel : pixels) pixel = static_cast<float>(random() % 256);
    const View<const float> image(pixels.data(), shape);
    for (const Boundary boundary : {Boundary::reflect, Boundary::periodic}) {
      const auto set = std::make_shared<const Bumps>(shape, boundary);
      std::vector<std::complex<float>> memory(3 * shape.size());
      const Stack<std::complex<float>> found(memory.data(), 3, shape);
      responses(BankPlan(set), image, found);
      for (int filter = 0; filter < 3; ++filter) {
        const Spectra exact = exact_response(*set, filter, image);
        double error = 0;
        double largest = 0;
        for (Index y = 0; y < shape.rows; ++y) {
          for (Index x = 0; x < shape.columns; ++x) {
            const std::complex<double> wanted = exact[y * set->period().columns + x];
            error = std::max(error, std::abs(wanted - std::complex<double>(found[filter](y, x))));
            largest = std::max(largest, std::abs(wanted));
          }
        }
        CHECK_MESSAGE(error < 1e-4 * largest, shape.rows, " x ", shape.columns, ", filter ",
                      filter);
      }
    }
  }
}

TEST_CASE("a set that contradicts itself is refused") {
  struct Unrequited : Bumps {
    using Bumps::Bumps;
    int mirror_partner(int) const override { return 2; }
  };
  struct TooWide : Bumps {
    using Bumps::Bumps;
    Passband passband(int) const override { return {{0, 5}, {0, 0}}; }
  };
  const Shape shape{8, 8};
  CHECK_THROWS_AS(BankPlan(std::make_shared<Unrequited>(shape, Boundary::reflect)),
                  std::invalid_argument);
  CHECK_THROWS_AS(BankPlan(std::make_shared<TooWide>(shape, Boundary::periodic)),
                  std::invalid_argument);
  const BankPlan plan(std::make_shared<Bumps>(shape, Boundary::reflect));
  CHECK_THROWS_AS(static_cast<void>(plan.bank()), std::invalid_argument);
}
