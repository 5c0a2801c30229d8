// What a host may expect of every call. STRIATE_TRIALS sets the seeds for each scenario, and
// --subcase=NAME picks a scenario.
#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <future>
#include <thread>

#include "allocations.hpp"
#include "striate/log_gabor.hpp"
#include "trial.hpp"

namespace striate::driver {
namespace {

struct Outcome {
  std::vector<double> results;
  std::string refusal;
};

Outcome play(const Scenario& scenario, unsigned seed, const Conditions& conditions = {}) {
  Trial trial(seed, conditions);
  try {
    scenario.play(trial);
  } catch (const std::invalid_argument& error) {
    trial.finish();
    return {{}, error.what()};
  }
  return {trial.finish(), {}};
}

// Bit for bit, but for the sign of zero and the kind of NaN.
void check_same(const Outcome& actual, const Outcome& expected) {
  CHECK(actual.refusal == expected.refusal);
  REQUIRE(actual.results.size() == expected.results.size());
  const auto same = [](double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); };
  const auto [got, wanted] = std::ranges::mismatch(actual.results, expected.results, same);
  if (got == actual.results.end()) return;
  FAIL_CHECK("result " << got - actual.results.begin() << " of " << actual.results.size() << " is "
                       << *got << ", off by " << *got - *wanted);
}

// Runs `check` on every scenario, for a share of the trials.
void for_trials(double share, const std::function<void(const Scenario&, unsigned)>& check) {
  const char* setting = std::getenv("STRIATE_TRIALS");
  const double trials = std::ceil(share * (setting ? std::stoi(setting) : 36));
  for (const Scenario& scenario : scenarios()) {
    SUBCASE(scenario.name) {
      for (unsigned seed = 0; seed < trials; ++seed) {
        CAPTURE(seed);
        check(scenario, seed);
      }
    }
  }
}

TEST_CASE("scenarios reach results, and not only refusals") {
  for (const Scenario& scenario : scenarios()) {
    Outcome outcome;
    for (unsigned seed = 0; seed < 4 && outcome.results.empty(); ++seed) {
      outcome = play(scenario, seed);
    }
    CHECK_MESSAGE(!outcome.results.empty(), std::string(scenario.name), ": ", outcome.refusal);
  }
}

TEST_CASE("results depend on neither strides, threads nor earlier calls") {
  for_trials(1, [](const Scenario& scenario, unsigned seed) {
    const Outcome strided =
        play(scenario, seed, {.strided = true, .threads = static_cast<int>(2 + seed % 4)});
    release_workspaces();  // new scratch is exactly as large as this call asks
    check_same(strided, play(scenario, seed));
    play(scenario, ~seed, {.strided = true});  // leaves other values in the scratch
  });
}

TEST_CASE("calls run side by side") {
  for_trials(1. / 12, [](const Scenario& scenario, unsigned seed) {
    std::array<std::future<Outcome>, 3> outcomes;
    for (auto& outcome : outcomes) {
      outcome = std::async(std::launch::async, play, scenario, seed, Conditions{.threads = 2});
    }
    const Outcome alone = play(scenario, seed);
    for (auto& outcome : outcomes) check_same(outcome.get(), alone);
  });
}

TEST_CASE("a call stops when asked, on the caller's thread, and the next is unharmed") {
  for_trials(1. / 4, [](const Scenario& scenario, unsigned seed) {
    const auto cancel_first = [&](const Call& call, const Execution& execution, Heap) {
      const auto caller = std::this_thread::get_id();
      const unsigned patience = seed * seed % 37;
      unsigned polls = 0;
      bool stopped = false;
      try {
        call({execution.threads, [&] {
                CHECK(std::this_thread::get_id() == caller);
                return ++polls > patience;
              }});
      } catch (const Cancelled&) {
        stopped = true;
      }
      CHECK(stopped == (polls > patience));
      call(execution);
    };
    const int threads = seed % 2 == 0 ? 1 : 3;
    check_same(play(scenario, seed, {.threads = threads, .around = cancel_first}),
               play(scenario, seed));
  });
}

#ifndef STRIATE_SEPARATE_HEAP
TEST_CASE("the library's allocations are counted") {
  const LogGaborBank bank;
  const long long before = allocations();
  const BankPlan plan(bank, {8, 8});
  CHECK(allocations() > before);
}

TEST_CASE("a repeated call allocates nothing") {
  for_trials(1. / 3, [&](const Scenario& scenario, unsigned seed) {
    const auto repeat = [&](const Call& call, const Execution& execution, Heap heap) {
      call(execution);
      if (heap == Heap::used) return;
      // A helper that missed the first call makes its scratch when it first takes part.
      long long made = 1;
      for (int tries = execution.threads == 1 ? 1 : 20; made > 0 && tries > 0; --tries) {
        const long long warm = allocations();
        call(execution);
        made = allocations() - warm;
      }
      CHECK(made == 0);
    };
    release_workspaces();
    play(scenario, seed, {.threads = seed % 2 == 0 ? 1 : 3, .around = repeat});
  });
}
#endif

}  // namespace
}  // namespace striate::driver
