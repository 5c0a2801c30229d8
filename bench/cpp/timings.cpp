// timings FILE ROWS COLUMNS: the best seconds of each C++ call on a raw float32 image, one thread.
// bench/interfaces.py makes the same calls from Python.
#include <algorithm>
#include <chrono>
#include <fstream>
#include <iostream>
#include <striate/congruency.hpp>
#include <striate/jet.hpp>
#include <striate/mode.hpp>
#include <striate/patterns.hpp>
#include <striate/pooling.hpp>
#include <striate/target.hpp>
#include <string>
#include <vector>

using namespace striate;

namespace {

const Execution kAlone{1};

template <class Call>
void report(const char* name, const Call& call) {
  using Clock = std::chrono::steady_clock;
  std::chrono::duration<double> best = std::chrono::hours(1);
  const auto end = Clock::now() + std::chrono::milliseconds(200);
  for (int round = 0; round < 3 || Clock::now() < end; ++round) {
    const auto start = Clock::now();
    call();
    best = std::min<std::chrono::duration<double>>(best, Clock::now() - start);
  }
  std::cout << name << ' ' << best.count() << '\n';
}

void filters(const Image& image) {
  const Shape shape = image.shape;
  const BankPlan plan({}, shape);
  std::vector<float> floats(60 * shape.size());
  const Stack<float> maps(floats.data(), 60, shape);
  report("energy", [&] { energy(plan, image, maps, kAlone); });
  const Stack<float> cells(floats.data(), 60, pooled_shape(shape, {16, 16}));
  report("pooled_energy", [&] { pooled_energy(plan, image, {{16, 16}}, cells, kAlone); });
  const BankPlan kovesi(congruency_bank(), shape);
  report("phase_congruency", [&] {
    phase_congruency(kovesi, image, {}, {maps[0], maps[1], maps[2], maps[3]}, kAlone);
  });
  report("jet", [&] { jet(image, 2, 2, {floats.data(), 6, shape}, kAlone); });

  Spectrum spectrum;
  report("decompose", [&] {
    using namespace rgff;
    const Spectrum spectrum(plan, image, kAlone);
    const PatternModel model = find_patterns(spectrum, image, {}, kAlone);
    const Stack<float> patterns(floats.data(), model.count, shape);
    const Stack<float> presence(maps[kMaxChosenPatterns].data, model.count, shape);
    map_presence(model, presence, kAlone);
    synthesise_patterns(spectrum, model, presence, patterns, kAlone);
    residual(image, patterns, maps[59], kAlone);
  });
}

void others(View<const float> pixels) {
  const Shape shape = pixels.shape();
  const View<const float> runs(pixels.data, {shape.size() / 8, 8});
  report("find_mode", [&] { static_cast<void>(find_mode(runs, {}, kAlone)); });

  std::vector<std::uint8_t> box(shape.size());
  for (Index y = shape.rows / 2; y < shape.rows / 2 + shape.rows / 8; ++y) {
    std::fill_n(&box[y * shape.columns + shape.columns / 2], shape.columns / 8, std::uint8_t{1});
  }
  report("distinctness", [&] {
    distinctness_parts(pixels, {box.data(), shape}, Encoding::srgb, {}, nullptr, kAlone);
  });
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 4) return 2;
  const Shape shape{std::stol(argv[2]), std::stol(argv[3])};
  std::vector<float> pixels(shape.size());
  std::ifstream file(argv[1], std::ios::binary);
  if (!file.read(reinterpret_cast<char*>(pixels.data()), shape.size() * 4)) return 2;
  filters({pixels.data(), shape});
  others({pixels.data(), shape});
}
