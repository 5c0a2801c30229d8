// Layers: sources whose powers add. Power[filter][cell] is factorised as a sum over parts of
// signature[filter] * strength[cell], so filters share a part where they rise and fall together.
// The parts are grouped into sources, and the factorisation goes on with one part for each.
#include <cmath>

#include "rgff/fits.hpp"
#include "rgff/kernels.hpp"
#include "rgff/sources.hpp"
#include "runtime/parallel.hpp"

namespace striate::rgff {
namespace {

constexpr int kScaleBands = 3;
constexpr double kTileWidth = 0.6;  // as a sigma, in steps between tiles
constexpr int kPartSteps = 25;
constexpr float kMostLayerSteps = 40;
constexpr float kLeastFactor = 1e-9F;  // keeps products clear of zero and of denormal numbers

struct Factors {
  Matrix signatures;  // each row sums to 1
  Matrix strengths;

  void normalise_signature(Index part) {
    multiply(signatures[part], 1 / (total(signatures[part]) + 1e-30F));
    for (float& weight : signatures[part]) weight += kLeastFactor;
  }
};

// Parts start as overlapping tiles of the spectrum. No random start is needed, even a faint source
// has a part of its own, and flips and transposition only exchange the tiles.
Factors tile_spectrum(const Matrix& power, const LogGaborBank& bank, int sectors) {
  Factors parts{Matrix(kScaleBands * sectors, bank.filters()), {}};
  for (int f = 0; f < bank.filters(); ++f) {
    const double wavelength = bank.wavelengths[f / bank.orientations];
    const auto finer =
        std::ranges::count_if(bank.wavelengths, [&](double w) { return w < wavelength; });
    const double band = (static_cast<double>(finer) + 0.5) / bank.scales() * kScaleBands - 0.5;
    const double sector = static_cast<double>(f % bank.orientations * sectors) / bank.orientations;
    for (int k = 0; k < parts.signatures.rows(); ++k) {
      const int own_band = k / sectors;
      const double offset =
          std::hypot(band - own_band, std::remainder(sector - k % sectors, sectors));
      parts.signatures[k][f] =
          static_cast<float>(std::exp(-0.5 * std::pow(offset / kTileWidth, 2)) + 1e-6);
    }
  }
  normalise_columns(parts.signatures);
  parts.strengths = product(parts.signatures, power);
  List<float> totals;
  for (int f = 0; f < bank.filters(); ++f) totals.push_back(total(power[f]));
  for (Index k = 0; k < parts.signatures.rows(); ++k) {
    multiply(parts.signatures[k], totals);
    parts.normalise_signature(k);
  }
  return parts;
}

// Multiplicative steps, each of which lowers the Kullback-Leibler divergence from `power`.
void factorise(const Matrix& power, Factors& factors, int steps, const Execution& execution) {
  for (int step = 0; step < steps; ++step) {
    checkpoint(execution);
    Matrix ratios = product(transposed(factors.signatures), factors.strengths);
    dispatch<Kernels>([&](auto k) {
      for (Index f = 0; f < power.rows(); ++f) {
        k.share(power[f].data(), ratios[f].data(), 0, power.columns(), ratios[f].data());
      }
    });
    const Matrix by_cell = product(factors.signatures, ratios);
    const Matrix by_filter = row_products(factors.strengths, ratios);
    for (Index k = 0; k < by_cell.rows(); ++k) {
      const std::span strengths = factors.strengths[k];
      for (Index c = 0; c < by_cell.columns(); ++c) {
        strengths[c] = strengths[c] * by_cell[k][c] + kLeastFactor;
      }
      multiply(factors.signatures[k], by_filter[k]);
      factors.normalise_signature(k);
    }
  }
}

// Where nothing varies from place to place, as in an even plaid, nothing tells the factorisation to
// keep two gratings in different parts. So parts are cut along the spectrum's deep valleys.
Factors cut_at_valleys(const Factors& parts, const Matrix& power, const LogGaborBank& bank) {
  List<float> totals;
  for (Index f = 0; f < power.rows(); ++f) totals.push_back(total(power[f]));
  const Matrix clumps = spectral_clumps(totals, bank, 0.15F);
  const Matrix weights = row_products(parts.signatures, clumps);
  Factors pieces{Matrix(0, power.rows()), Matrix(0, power.columns())};
  for (Index k = 0; k < weights.rows(); ++k) {
    for (Index clump = 0; clump < clumps.rows(); ++clump) {
      if (weights[k][clump] < 0.02F * std::ranges::max(weights[k])) continue;
      const Index piece = pieces.signatures.rows();
      pieces.signatures.append(parts.signatures[k]);
      multiply(pieces.signatures[piece], clumps[clump]);
      pieces.normalise_signature(piece);
      pieces.strengths.append(parts.strengths[k]);
      multiply(pieces.strengths[piece], weights[k][clump]);
    }
  }
  return pieces;
}

// Steps settle the power that layers share. Where they share little, more steps would only lend a
// faint layer to whatever a strong one's single signature fits badly.
int steps_to_settle(const Seams& seams, const Matrix& groups) {
  const Matrix overlap = row_products(product(groups, seams.overlap), groups);
  float whole = 1e-12F;
  float unshared = 0;
  for (Index k = 0; k < groups.rows(); ++k) {
    whole += total(overlap[k]);
    unshared += overlap[k][k];
  }
  return static_cast<int>(std::min(150 * (1 - unshared / whole), kMostLayerSteps));
}

}  // namespace

Fit fit_layers(const CellMeans& means, const LogGaborBank& bank, std::optional<int> count,
               const Execution& execution) {
  const auto smoothed = [&](const Matrix& maps, double pixels) {
    return blurred(maps, means.cells, pixels / std::max(means.width, 8.0));
  };
  // A coarse filter's power varies more by chance, so it counts less in the fit.
  List<float> discounts;
  Matrix power = smoothed(means.power, 5.6);
  for (Index f = 0; f < power.rows(); ++f) {
    discounts.push_back(std::sqrt(relative_wavelength(bank, f)));
    multiply(power[f], 1 / discounts[f]);
  }

  Factors parts = tile_spectrum(power, bank, count.value_or(0) > 4 * kScaleBands ? 8 : 4);
  factorise(power, parts, kPartSteps, execution);
  parts = cut_at_valleys(parts, power, bank);
  Matrix spectra = parts.signatures;  // each part's power in each filter
  List<float> powers;                 // and in all, away from the border
  const List<float> inner = inner_weights(means.cells);
  for (Index k = 0; k < spectra.rows(); ++k) {
    powers.push_back(dot(spectra[k], discounts) * dot(parts.strengths[k], inner));
    multiply(spectra[k], total(parts.strengths[k]));
  }
  const Seams seams = measure_seams(parts.signatures, smoothed(parts.strengths, 12), bank);
  const Matrix groups = group_parts(seams, powers, count);

  Factors layers{product(groups, spectra), product(groups, parts.strengths)};
  for (Index k = 0; k < groups.rows(); ++k) layers.normalise_signature(k);
  factorise(smoothed(power, 8), layers, steps_to_settle(seams, groups), execution);

  // Undo the discounts, so that presence is each layer's share of the true power.
  for (Index k = 0; k < groups.rows(); ++k) {
    multiply(layers.signatures[k], discounts);
    multiply(layers.strengths[k], total(layers.signatures[k]));
    layers.normalise_signature(k);
  }
  normalise_columns(layers.strengths);
  return {std::move(layers.signatures), std::move(layers.strengths)};
}

}  // namespace striate::rgff
