// Living with a host's threads and its own FFTW.
#include <doctest/doctest.h>

#include <array>
#include <cstdlib>
#include <future>

#include "striate/limits.hpp"
#include "striate/spectrum.hpp"
#include "trial.hpp"

#ifndef STRIATE_NO_FFTW
#include <fftw3.h>
#endif

namespace striate::driver {
namespace {

constexpr Shape kShape{37, 53};  // prime lengths, which go to FFTW if it is there

std::vector<float> energy_of(const BankPlan& plan, const Image& image) {
  std::vector<float> maps(plan.filters() * kShape.size());
  energy(plan, image, {maps.data(), plan.filters(), kShape}, {.threads = 2});
  return maps;
}

TEST_CASE("threads share a plan, a spectrum and an image") {
  Trial trial(1, {.strided = true});
  const Image image = trial.image(kShape);
  const BankPlan plan({.wavelengths = {3, 9}}, kShape);
  const Spectrum spectrum(plan, image);
  const auto use = [&] {
    std::vector<float> results = energy_of(BankPlan(plan), image);
    const std::vector<float> weights(plan.filters(), 1);
    spectrum.synthesise(weights, {results.data(), kShape}, {.threads = 2});
    return results;
  };
  const std::vector<float> alone = use();
  std::array<std::future<std::vector<float>>, 8> users;
  for (auto& user : users) user = std::async(std::launch::async, use);
  for (auto& user : users) CHECK((user.get() == alone));
}

#ifndef STRIATE_NO_FFTW
std::string wisdom() {
  const std::unique_ptr<char, decltype(&std::free)> text(fftwf_export_wisdom_to_string(),
                                                         std::free);
  return text.get();
}

// Whether the host's transform of an impulse is flat.
bool host_transforms(int length, unsigned effort) {
  std::vector<std::complex<float>> values(length);
  auto* data = reinterpret_cast<fftwf_complex*>(values.data());
  fftwf_plan plan = fftwf_plan_dft_1d(length, data, data, FFTW_FORWARD, effort);
  values.assign(length, 0);
  values[0] = 1;
  fftwf_execute(plan);
  fftwf_destroy_plan(plan);
  return std::abs(values[1] - 1.F) < 1e-5 && std::abs(values.back() - 1.F) < 1e-5;
}

TEST_CASE("the host uses its own FFTW") {
  Trial trial(1, {});
  const Image image = trial.image(kShape);
  fftwf_forget_wisdom();
  const std::string no_wisdom = wisdom();
  const BankPlan plan({.wavelengths = {3, 9}}, kShape);
  const std::vector<float> alone = energy_of(plan, image);
#ifdef STRIATE_SHARED
  CHECK(wisdom() == no_wisdom);
#else
  CHECK(wisdom() != no_wisdom);  // as docs/cpp.md says, there is one planner
#endif

  auto host = std::async(std::launch::async, [] {
    bool right = host_transforms(kShape.rows, FFTW_MEASURE);
    for (int length = 2; length < 60; ++length) right &= host_transforms(length, FFTW_ESTIMATE);
    return right;
  });
  for (int round = 0; round < 5; ++round) {
    CHECK((energy_of(plan, image) == alone));
#ifdef STRIATE_SHARED
    CHECK((energy_of(BankPlan(plan.bank(), kShape), image) == alone));
#endif
  }
  CHECK(host.get());

#ifdef STRIATE_SHARED
  fftwf_cleanup();
#else
  fftwf_forget_wisdom();
#endif
  CHECK((energy_of(plan, image) == alone));
}
#endif

TEST_CASE("the build describes itself") {
#ifdef STRIATE_NO_FFTW
  CHECK(build_info().fftw.empty());
#else
  CHECK(build_info().fftw == std::string(fftwf_version));
#endif
  CHECK(default_threads() <= process_limits().cpus.value_or(kMaxThreads));
  CHECK(default_threads() >= 1);
}

}  // namespace
}  // namespace striate::driver
