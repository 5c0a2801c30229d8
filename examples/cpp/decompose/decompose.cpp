// Splits a picture of a coarse and a fine texture into its visual patterns.
//
// decompose [FILE]: prints each filter's main pattern, and writes the picture and then the patterns
// to FILE as raw float32 planes of 192 x 256.
#include <cmath>
#include <fstream>
#include <iostream>
#include <striate/patterns.hpp>
#include <vector>

namespace rgff = striate::rgff;

// Two overlapping patches of stripes.
std::vector<float> picture(striate::Shape shape) {
  std::vector<float> pixels;
  for (int y = 0; y < shape.rows; ++y) {
    for (int x = 0; x < shape.columns; ++x) {
      const auto patch = [&](double centre) {
        return std::exp(-std::pow(std::hypot(x - centre, y - 96) / 60, 2));
      };
      const double coarse = patch(100) * std::cos(0.26 * x);
      const double fine = patch(160) * std::cos(0.3 * x + y);
      pixels.push_back(static_cast<float>(0.5 + 0.2 * coarse + 0.2 * fine));
    }
  }
  return pixels;
}

int main(int argc, char** argv) {
  const striate::Shape shape{192, 256};
  const std::vector<float> pixels = picture(shape);

  const striate::Image image(pixels.data(), shape);
  const striate::Spectrum spectrum(striate::BankPlan(rgff::bank_for(shape), shape), image);
  const rgff::PatternModel model = rgff::find_patterns(spectrum, image);
  std::vector<float> presence(model.count * shape.size());
  std::vector<float> patterns(presence.size());
  const striate::Stack<float> places(presence.data(), model.count, shape);
  rgff::map_presence(model, places);
  rgff::synthesise_patterns(spectrum, model, places, {patterns.data(), model.count, shape});

  // A row for each scale and a column for each orientation.
  const int orientations = spectrum.plan().bank().orientations;
  int printed = 0;
  for (const int label : model.labels) {
    std::cout << label << (++printed % orientations == 0 ? '\n' : '\t');
  }
  if (argc < 2) return 0;
  std::ofstream file(argv[1], std::ios::binary);
  file.write(reinterpret_cast<const char*>(pixels.data()), pixels.size() * sizeof(float));
  file.write(reinterpret_cast<const char*>(patterns.data()), patterns.size() * sizeof(float));
  return file.flush() ? 0 : 1;
}
