#include "rgff/arrangement.hpp"

#include <cmath>
#include <numeric>

#include "rgff/fits.hpp"

namespace striate::rgff {
namespace {

constexpr Index kJudgedScales = 5;  // the finest

// A surface that hides another changes the tone. Adding a source piles up power, and leaves the
// tone much as it was.
bool differ_in_tone(const Matrix& regions, const Matrix& powers, const CellMeans& means) {
  const Matrix tones = row_products(regions, means.tones);
  const auto cells = static_cast<float>(means.cells.size());
  float piling = 0;     // the divergence of the regions' shares of power from their shares of area
  float explained = 0;  // the share of the tones' variance that lies between regions
  for (Index k = 0; k < regions.rows(); ++k) {
    const float area = total(regions[k]) / cells + 1e-9F;
    const float power = total(powers[k]) / cells / static_cast<float>(powers.columns()) + 1e-9F;
    piling += power * std::log(power / area);
    explained += dot(tones[k], tones[k]) / (cells * cells * area);
  }
  const float least = means.tones.rows() > 1 ? 0.05F : 0.5F;
  return explained > least && piling <= 0.1F + 3 * explained * explained;
}

// The largest share of the faintest region's spectrum that another region lacks. If the others are
// that ground with sources added, they lack none of it. Coarse filters, being noisy, count less.
float hidden_ground(const Matrix& regions, Matrix spectra, const LogGaborBank& bank) {
  Index ground = 0;
  for (Index k = 0; k < regions.rows(); ++k) {
    multiply(spectra[k], 1 / (total(regions[k]) + 1e-9F));
    for (int f = 0; f < bank.filters(); ++f) {
      spectra[k][f] /= std::sqrt(relative_wavelength(bank, f));
    }
    if (total(spectra[k]) < total(spectra[ground])) ground = k;
  }
  float most = 0;
  for (Index k = 0; k < regions.rows(); ++k) {
    float lack = 0;
    for (int f = 0; f < bank.filters(); ++f) {
      lack += std::max(0.F, spectra[ground][f] - spectra[k][f]);
    }
    most = std::max(most, lack / total(spectra[ground]));
  }
  return most;
}

float variance_of_logs(List<float> values, float floor) {
  for (float& value : values) value = std::log(value + floor);
  const auto count = static_cast<float>(values.size());
  const float mean = total(values) / count;
  for (float& value : values) value -= mean;
  return dot(values, values) / count;
}

// A natural scene's power follows a power law in scale, and is much the same in all directions.
// An added source makes a bump.
struct SpectrumShape {
  float bend = 0;        // the mean size of the second difference of log power over scales
  float anisotropy = 0;  // the mean variance of log power over orientations
  float patchiness = 0;  // the variance over cells of the finest scale's log power
};

SpectrumShape spectrum_shape(const CellMeans& means, const LogGaborBank& bank) {
  List<Index> scales(bank.scales());
  std::iota(scales.begin(), scales.end(), 0);
  std::ranges::sort(scales, {}, [&](Index scale) { return bank.wavelengths[scale]; });
  scales.resize(std::min(std::ssize(scales), kJudgedScales));

  SpectrumShape shape;
  const List<float> inner = inner_weights(means.cells);
  List<float> levels;
  for (const Index scale : scales) {
    List<float> powers;
    for (Index turn = 0; turn < bank.orientations; ++turn) {
      powers.push_back(dot(means.power[scale * bank.orientations + turn], inner));
    }
    levels.push_back(std::log(total(powers)));
    shape.anisotropy += variance_of_logs(powers, 0) / static_cast<float>(scales.size());
  }
  for (std::size_t i = 2; i < levels.size(); ++i) {
    shape.bend += std::abs(levels[i] - 2 * levels[i - 1] + levels[i - 2]) /
                  static_cast<float>(levels.size() - 2);
  }
  List<float> finest(means.cells.size());
  for (Index turn = 0; turn < bank.orientations; ++turn) {
    std::ranges::transform(means.power[scales[0] * bank.orientations + turn], finest,
                           finest.begin(), std::plus());
  }
  shape.patchiness = variance_of_logs(finest, 0.003F * static_cast<float>(bank.orientations));
  return shape;
}

}  // namespace

bool hide_one_another(const Matrix& regions, const CellMeans& means, const LogGaborBank& bank) {
  if (regions.rows() < 2) return false;
  const Matrix powers = row_products(regions, means.power);
  if (differ_in_tone(regions, powers, means)) return true;
  // A logistic regression: docs/pattern-method.md says on what.
  const SpectrumShape shape = spectrum_shape(means, bank);
  const float log_odds =
      7.6F * std::sqrt(hidden_ground(regions, powers, bank)) - 5.0F * std::log(shape.bend + 0.05F) -
      2.1F * std::log(shape.anisotropy + 0.02F) + 1.4F * std::log(shape.patchiness + 0.01F) -
      2.5F * std::log(static_cast<float>(regions.rows())) - 6.3F;
  return log_odds > 0;
}

}  // namespace striate::rgff
