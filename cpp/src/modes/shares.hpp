// The limit on each piece's share of an aperture (see `ModeOptions::largest_share`).
#pragma once

#include <span>

namespace striate {

// From the log of each piece's weight W, finds the shares p = min(limit, W / λ) that sum to 1. An
// empty piece has a log of −∞ and a share of 0. If too few have any weight, those share equally.
void limit_shares(std::span<const double> log_weights, double limit, std::span<double> shares);

}  // namespace striate
