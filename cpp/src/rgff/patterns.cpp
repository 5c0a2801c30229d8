// From an image to its pattern model.
#include "striate/patterns.hpp"

#include <cmath>
#include <numeric>

#include "image/pixels.hpp"
#include "rgff/arrangement.hpp"
#include "rgff/checks.hpp"
#include "rgff/fits.hpp"
#include "runtime/parallel.hpp"

namespace striate::rgff {
namespace {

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
  if (regions && (options.arrangement || hide_one_another(regions->unasked, means, bank))) {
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
