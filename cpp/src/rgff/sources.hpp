// Which parts of an image's power come from one source.
#pragma once

#include <optional>
#include <vector>

#include "rgff/matrix.hpp"
#include "striate/log_gabor.hpp"

namespace striate::rgff {

// The hills of the filters' `powers` that valleys part: a row for each, with 1 for each of its
// filters. In a valley the power falls under `depth` times that of the lower summit.
Matrix spectral_clumps(std::span<const float> powers, const LogGaborBank& bank, float depth);

// Parts add up to a density of power over filters and places. The seam between parts a and b is
// where both have a share of it. These are sums, so the seams of merged parts add.
struct Seams {
  Matrix overlap;  // the sum of density * share of a * share of b
  Matrix height;   // the same, times the log of the density
};

// Part k has signatures[k][filter] * strengths[k][place]. Signatures are first spread to nearby
// orientations, so that the parts of a curve meet.
Seams measure_seams(const Matrix& signatures, const Matrix& strengths, const LogGaborBank& bank);

// Merges parts into sources, and returns a row for each source, with 1 for each of its parts.
// `powers` are the parts' own; a source with very little joins another.
Matrix group_parts(const Seams& seams, std::span<const float> powers, std::optional<int> count);

}  // namespace striate::rgff
