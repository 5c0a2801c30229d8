// From an image to its pattern model.
#include "striate/patterns.hpp"

#include <cmath>
#include <numeric>

#include "image/pixels.hpp"
#include "rgff/checks.hpp"
#include "rgff/fits.hpp"
#include "runtime/parallel.hpp"

namespace striate::rgff {
namespace {

// The largest share of the faintest region's spectrum that another region lacks. If the others are
// that ground with sources added, they lack none of it. Coarse filters, being noisy, count less.
float hidden_ground(const Matrix& regions, Matrix spectra, const LogGaborBank& bank) {
  Index ground = 0;
  for (Index k = 0; k < regions.rows(); ++k) {
    multiply(spectra[k], 1 / (total(regions[k]) + 1e-9F));
    for (int f = 0; f < bank.filters(); ++f)
      spectra[k][f] /= std::sqrt(relative_wavelength(bank, f));
    if (total(spectra[k]) < total(spectra[ground])) ground = k;
  }
  float most = 0;
  for (Index k = 0; k < regions.rows(); ++k) {
    float lack = 0;
    for (int f = 0; f < bank.filters(); ++f)
      lack += std::max(0.F, spectra[ground][f] - spectra[k][f]);
    most = std::max(most, lack / total(spectra[ground]));
  }
  return most;
}

// Adding a source to an image piles up power and leaves its tone much as it was. A surface that
// hides another changes the tone, or puts one texture in place of another of like contrast.
bool hide_one_another(const RegionFit& found, const CellMeans& means, const LogGaborBank& bank) {
  const Matrix& regions = found.unasked;
  if (regions.rows() < 2) return false;
  const Matrix powers = row_products(regions, means.power);
  const Matrix tones = row_products(regions, means.tones);
  const auto cells = static_cast<float>(means.cells.size());
  float piling = 0;     // the divergence of the regions' shares of power from their shares of area
  float explained = 0;  // the share of the tones' variance that lies between regions
  float widest = 0;     // the share of the image's middle that one region covers
  const List<float> inner = inner_weights(means.cells);
  for (Index k = 0; k < regions.rows(); ++k) {
    widest = std::max(widest, dot(regions[k], inner) / total(inner));
    const float area = total(regions[k]) / cells + 1e-9F;
    const float power = total(powers[k]) / cells / static_cast<float>(powers.columns()) + 1e-9F;
    piling += power * std::log(power / area);
    explained += dot(tones[k], tones[k]) / (cells * cells * area);
  }
  if (piling > 0.1F + 3 * explained * explained) return false;
  if (explained > (means.tones.rows() > 1 ? 0.05F : 0.5F)) return true;
  // In grey, the blobs of a coarse layer can pass for shades, and the border's seam for a texture.
  return widest < 0.82F && found.strongest_border > 11 + 100 * explained &&
         hidden_ground(regions, powers, bank) > 0.1F;
}

// For each pattern, the power that it takes from each filter.
Matrix taken_power(const Fit& fit, const Matrix& power) {
  Matrix ratios = product(transposed(fit.signatures), fit.presence);
  for (Index f = 0; f < power.rows(); ++f) {
    std::ranges::transform(power[f], ratios[f], ratios[f].begin(), std::divides());
  }
  Matrix taken = row_products(fit.presence, ratios);
  for (Index k = 0; k < taken.rows(); ++k) multiply(taken[k], fit.signatures[k]);
  return taken;
}

std::vector<double> energy_distances(Matrix energies) {
  for (Index f = 0; f < energies.rows(); ++f) {
    for (float& value : energies[f]) value = std::sqrt(value);
    const float mean = total(energies[f]) / static_cast<float>(energies.columns());
    for (float& value : energies[f]) value -= mean;
    multiply(energies[f], 1 / std::sqrt(dot(energies[f], energies[f]) + 1e-12F));
  }
  const Matrix correlations = row_products(energies, energies);
  std::vector<double> distances;
  for (Index f = 0; f < energies.rows(); ++f) {
    for (Index g = 0; g < energies.rows(); ++g) {
      distances.push_back(f == g ? 0 : std::max(0.F, 1 - correlations[f][g]));
    }
  }
  return distances;
}

// Lists the fit's patterns, the most powerful first.
void describe_patterns(const Fit& fit, const Matrix& power, PatternModel& model) {
  Matrix shares = taken_power(fit, power);
  List<Index> order(shares.rows());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](Index k) { return std::pair(-total(shares[k]), k); });
  normalise_columns(shares);
  for (const Index k : order) {
    std::ranges::copy(fit.presence[k], std::back_inserter(model.presence));
    std::ranges::copy(fit.signatures[k], std::back_inserter(model.signatures));
    std::ranges::copy(shares[k], std::back_inserter(model.filter_shares));
  }
  for (Index f = 0; f < power.rows(); ++f) {
    const auto main = std::ranges::max_element(order, {}, [&](Index k) { return shares[k][f]; });
    model.labels[f] = static_cast<int>(main - order.begin());
  }
  model.count = static_cast<int>(order.size());
}

}  // namespace

LogGaborBank bank_for(Shape image) {
  LogGaborBank bank;
  const double longest = std::sqrt(static_cast<double>(image.size())) / 12;
  while (2 * bank.wavelengths.back() <= longest) {
    bank.wavelengths.push_back(2 * bank.wavelengths.back());
  }
  return bank;
}

PatternModel find_patterns(const Spectrum& spectrum, const Image& image,
                           const PatternOptions& options, const Execution& execution) {
  const LogGaborBank& bank = spectrum.plan().bank();
  require_even_bank(bank);
  require(image.shape == spectrum.plan().shape(), "the image is ", image.shape,
          ", but the spectrum is of ", spectrum.plan().shape());
  if (options.count) require_within("count", *options.count, 1, kMaxPatterns);
  if (options.present.data != nullptr) require_mask(options.present, image.shape);
  PatternModel model;
  model.cells = cells_for(image.shape);
  model.labels.assign(bank.filters(), -1);
  if (spectrum.constant()) return model;

  const CellMeans means = measure_cells(spectrum, image, options.present, execution);
  std::optional<RegionFit> regions;
  std::optional<Fit> layers;
  // A grey image often turns out to be layers, so a spare thread fits them in the meantime.
  const bool both = !options.arrangement && means.tones.rows() == 1 && worker_count(execution) > 1;
  parallel_for(both ? 2 : 1, execution, [&](Index task, int) {
    if (task == 1) {
      layers = fit_layers(means, bank, options.count, execution);
    } else if (options.arrangement != Arrangement::layers) {
      regions = fit_regions(means, bank, options.count, execution);
    }
  });
  Fit fit;
  if (regions && (options.arrangement || hide_one_another(*regions, means, bank))) {
    model.arrangement = Arrangement::regions;
    fit = std::move(regions->fit);
  } else {
    fit = layers ? std::move(*layers) : fit_layers(means, bank, options.count, execution);
  }
  describe_patterns(fit, means.power, model);
  model.distances = energy_distances(means.power);
  return model;
}

}  // namespace striate::rgff
