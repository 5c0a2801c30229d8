#include "modes/mode_kernels.hpp"

#include <cmath>

#include "runtime/simd.hpp"

namespace striate {
namespace {

// Vectors across a register tile: AVX-512 has the registers for 4 × 4, the others for 4 × 2.
constexpr Index kTileVectors = kLanes == 16 ? 4 : 2;

constexpr Index kPanelVectors = kPanelWidth / kLanes;

// Columns transposed at a time.
constexpr Index kGroup = 16;

// Beyond this exponent a weight is nothing, and its square is still a normal float.
constexpr float kLargestExponent = 40;

// Keeps the powers of u finite, where the weight is nothing.
constexpr float kLargestReach = 1e4F;

// Float partial sums are moved into doubles this often.
constexpr Index kSumLength = 4096;

template <class T>
void transpose_rows(const T* const* rows, Index dims, const double* origin, const double* scale,
                    float* panel) {
  // The rows lie far apart. Touching every cache line first lets all the misses overlap.
  constexpr auto kLine = static_cast<Index>(64 / sizeof(T));
  for (Index i = 0; i < kPanelWidth; ++i) {
    const volatile T* row = rows[i];
    for (Index j = 0; j < dims + kLine - 1; j += kLine) {
      [[maybe_unused]] const T touched = row[j < dims ? j : dims - 1];
    }
  }
  if (dims < kGroup) {
    for (Index j = 0; j < dims; ++j) {
      const double from = origin[j];
      const double gain = scale[j];
      for (Index i = 0; i < kPanelWidth; ++i) {
        panel[j * kPanelWidth + i] = static_cast<float>((rows[i][j] - from) * gain);
      }
    }
    return;
  }
  // Compilers turn a fixed group of interleaved columns into register shuffles.
  for (Index next = 0; next < dims; next += kGroup) {
    const Index left = next + kGroup < dims ? next : dims - kGroup;
    alignas(64) float group[kPanelWidth * kGroup];
    for (Index i = 0; i < kPanelWidth; ++i) {
      const T* row = rows[i] + left;
      for (Index j = 0; j < kGroup; ++j) {
        group[i * kGroup + j] = static_cast<float>((row[j] - origin[left + j]) * scale[left + j]);
      }
    }
    float* columns = panel + left * kPanelWidth;
    for (Index i = 0; i < kPanelWidth; ++i) {
      STRIATE_UNROLL
      for (Index j = 0; j < kGroup; ++j) columns[j * kPanelWidth + i] = group[i * kGroup + j];
    }
  }
}

// Writes √w (x − centre) and √w as rows.
void stage(const float* panel, Index dims, const float* weights, const float* centre,
           float* staged) {
  Floats roots[kPanelVectors];
  for (Index v = 0; v < kPanelVectors; ++v) {
    roots[v] = xsimd::sqrt(load(weights + v * kLanes));
    store(staged + dims * kStagedStride + v * kLanes, roots[v]);
  }
  for (Index i = 0; i < dims; ++i) {
    const Floats middle(centre[i]);
    for (Index v = 0; v < kPanelVectors; ++v) {
      const Floats centred = load(panel + i * kPanelWidth + v * kLanes) - middle;
      store(staged + i * kStagedStride + v * kLanes, roots[v] * centred);
    }
  }
}

// Adds the dot products of one tile of staged rows to `sums`.
void add_products(const float* rows, const float* columns, Index length, double* sums,
                  Index stride) {
  Floats sum[kTileRows][kTileVectors];
  for (auto& row : sum) {
    for (Floats& value : row) value = Floats(0.0F);
  }
  for (Index s = 0; s < length; s += kLanes) {
    Floats column[kTileVectors];
    for (Index j = 0; j < kTileVectors; ++j) column[j] = load(columns + j * kStagedStride + s);
    for (Index i = 0; i < kTileRows; ++i) {
      const Floats row = load(rows + i * kStagedStride + s);
      for (Index j = 0; j < kTileVectors; ++j) sum[i][j] = xsimd::fma(row, column[j], sum[i][j]);
    }
  }
  for (Index i = 0; i < kTileRows; ++i) {
    for (Index j = 0; j < kTileVectors; ++j) sums[i * stride + j] += lane_sum(sum[i][j]);
  }
}

// From a block of columns of each of kRows rows, takes `count` other rows times their amounts, of
// which `amounts` has a column for each. All three have rows `stride` apart.
template <Index kRows>
STRIATE_INLINE void subtract_rows(double* rows, const double* others, const double* amounts,
                                  Index count, Index stride) {
  constexpr Index kWidth = Doubles::size;
  for (Index left = 0; left < kWhiteningBlock; left += 2 * kWidth) {
    Doubles sums[kRows][2];
    const auto place = [=](Index i) { return rows + i / 2 * stride + left + i % 2 * kWidth; };
    for (Index i = 0; i < 2 * kRows; ++i) sums[i / 2][i % 2] = Doubles::load_unaligned(place(i));
    for (Index at = 0; at < count * stride; at += stride) {
      const Doubles low = Doubles::load_unaligned(others + at + left);
      const Doubles high = Doubles::load_unaligned(others + at + left + kWidth);
      STRIATE_UNROLL
      for (Index i = 0; i < kRows; ++i) {
        sums[i][0] -= low * amounts[at + i];
        sums[i][1] -= high * amounts[at + i];
      }
    }
    for (Index i = 0; i < 2 * kRows; ++i) sums[i / 2][i % 2].store_unaligned(place(i));
  }
}

// Takes the parts of rows [first, last) out of kRows rows from k on, in both factors.
template <Index kRows>
STRIATE_INLINE void eliminate(double* upper, double* lower, Index k, Index first, Index last,
                              Index dims, Index stride) {
  for (Index j = k / kWhiteningBlock * kWhiteningBlock; j < dims; j += kWhiteningBlock) {
    const double* from = upper + first * stride;
    subtract_rows<kRows>(upper + k * stride + j, from + j, from + k, last - first, stride);
  }
  for (Index j = 0; j < last; j += kWhiteningBlock) {
    const Index from = first > j ? first : j;  // above that, `lower` is zero in these columns
    subtract_rows<kRows>(lower + k * stride + j, lower + from * stride + j,
                         upper + from * stride + k, last - from, stride);
  }
}

}  // namespace

template <Simd level>
void ModeKernels<level>::transpose(const float* const* rows, Index dims, const double* origin,
                                   const double* scale, float* panel) {
  transpose_rows(rows, dims, origin, scale, panel);
}

template <Simd level>
void ModeKernels<level>::transpose(const double* const* rows, Index dims, const double* origin,
                                   const double* scale, float* panel) {
  transpose_rows(rows, dims, origin, scale, panel);
}

// Cholesky's upper factor U, and W as the inverse of its transpose. Both take row k from the
// earlier rows times column k of U: a tile of rows at once, and then each from those in its own
// tile.
template <Simd level>
bool ModeKernels<level>::whiten(double* matrix, double* whitening, Index dims, Index stride) {
  for (Index k = 0; k < dims; ++k) {
    const Index top = k / kTileRows * kTileRows;
    if (k == top) eliminate<kTileRows>(matrix, whitening, k, 0, top, dims, stride);
    if (k > top) eliminate<1>(matrix, whitening, k, top, k, dims, stride);
    double* const factor = matrix + k * stride;
    double* const row = whitening + k * stride;
    if (!(factor[k] > 0)) return false;
    const double scale = 1 / std::sqrt(factor[k]);
    for (Index j = k; j < dims; ++j) factor[j] *= scale;
    for (Index j = 0; j < k; ++j) row[j] *= scale;
    row[k] = scale;
  }
  return true;
}

template <Simd level>
void ModeKernels<level>::distances(const float* panel, Index dims, const float* tiles,
                                   const float* offset, float* out) {
  for (Index lane = 0; lane < kPanelWidth; lane += kTileVectors * kLanes) {
    Floats squared[kTileVectors];
    for (Floats& value : squared) value = Floats(0.0F);
    for (Index top = 0; top < dims; top += kTileRows) {
      Floats white[kTileRows][kTileVectors];
      for (Index i = 0; i < kTileRows; ++i) {
        for (Floats& value : white[i]) value = Floats(offset[top + i]);
      }
      const Index columns = top + kTileRows < dims ? top + kTileRows : dims;  // W is triangular.
      for (Index j = 0; j < columns; ++j) {
        Floats x[kTileVectors];
        for (Index v = 0; v < kTileVectors; ++v) {
          x[v] = load(panel + j * kPanelWidth + lane + v * kLanes);
        }
        for (Index i = 0; i < kTileRows; ++i) {
          const Floats entry(tiles[top * dims + j * kTileRows + i]);
          for (Index v = 0; v < kTileVectors; ++v) {
            white[i][v] = xsimd::fma(entry, x[v], white[i][v]);
          }
        }
      }
      for (const auto& row : white) {
        for (Index v = 0; v < kTileVectors; ++v) {
          squared[v] = xsimd::fma(row[v], row[v], squared[v]);
        }
      }
    }
    for (Index v = 0; v < kTileVectors; ++v) store(out + lane + v * kLanes, squared[v]);
  }
}

template <Simd level>
void ModeKernels<level>::plain_distances(const float* panel, Index dims, const float* point,
                                         float* out) {
  Floats squared[kPanelVectors];
  for (Floats& value : squared) value = Floats(0.0F);
  for (Index j = 0; j < dims; ++j) {
    for (Index v = 0; v < kPanelVectors; ++v) {
      const Floats difference = load(panel + j * kPanelWidth + v * kLanes) - Floats(point[j]);
      squared[v] = xsimd::fma(difference, difference, squared[v]);
    }
  }
  for (Index v = 0; v < kPanelVectors; ++v) store(out + v * kLanes, squared[v]);
}

template <Simd level>
void ModeKernels<level>::discount(const float* excess, float leverage, float* distances) {
  for (Index lane = 0; lane < kPanelWidth; lane += kLanes) {
    const Floats seen = load(distances + lane);
    const Floats pull = load(excess + lane) * xsimd::fma(Floats(leverage), seen, Floats(2.0F));
    store(distances + lane, seen / xsimd::max(Floats(1.0F) - pull, Floats(0.25F)));
  }
}

template <Simd level>
float ModeKernels<level>::smallest(const float* values, Index count) {
  Floats least = load(values);
  for (Index i = kLanes; i < count; i += kLanes) least = xsimd::min(least, load(values + i));
  return -lane_max(-least);
}

template <Simd level>
WeightSums ModeKernels<level>::weigh(const float* distances, const float* multiplicities,
                                     const PieceOffsets& offsets, Index count, float nearest,
                                     float rate, float* weights) {
  WeightSums sums{};
  for (Index first = 0; first < count; first += kSumLength) {
    Floats linear[3] = {Floats(0.0F), Floats(0.0F), Floats(0.0F)};
    Floats squared[3] = {Floats(0.0F), Floats(0.0F), Floats(0.0F)};
    Floats thinned(0.0F);
    const Index end = first + kSumLength < count ? first + kSumLength : count;
    for (Index i = first; i < end; i += kLanes) {
      const Floats distance = load(distances + i);
      const Floats reach = xsimd::min((distance - nearest) * rate, Floats(kLargestReach));
      const Floats exponent =
          offsets.nearests == nullptr
              ? reach
              : (distance - load(offsets.nearests + i)) * rate + load(offsets.penalties + i);
      const Floats weight = xsimd::exp(-xsimd::min(exponent, Floats(kLargestExponent)));
      Floats term = weight * load(multiplicities + i);
      store(weights + i, term);
      thinned = xsimd::fma(term, term - weight, thinned);
      for (int k = 0; k < 3; ++k) {
        linear[k] += term;
        squared[k] = xsimd::fma(term, weight, squared[k]);
        term *= reach;
      }
    }
    for (int k = 0; k < 3; ++k) {
      sums.linear[k] += lane_sum(linear[k]);
      sums.squared[k] += lane_sum(squared[k]);
    }
    sums.thinned += lane_sum(thinned);
  }
  return sums;
}

template <Simd level>
double ModeKernels<level>::capped_sum(const float* values, Index count, float ceiling) {
  Floats sum(0.0F);
  for (Index i = 0; i < count; i += kLanes) sum += xsimd::min(load(values + i), Floats(ceiling));
  return lane_sum(sum);
}

template <Simd level>
Index ModeKernels<level>::count_beyond(const float* values, Index count, float threshold) {
  int beyond = 0;
  for (Index i = 0; i < count; ++i) beyond += std::fabs(values[i]) <= threshold ? 0 : 1;
  return beyond;
}

template <Simd level>
void ModeKernels<level>::moments(const float* const* panels, Index count, Index dims,
                                 const float* weights, const float* centre, float* staged,
                                 double* sums) {
  for (Index p = 0; p < count; ++p) {
    stage(panels[p], dims, weights + p * kPanelWidth, centre, staged + p * kPanelWidth);
  }
  const Index length = count * kPanelWidth;
  const Index side = (dims + kTileRows) / kTileRows * kTileRows;
  for (Index i = dims + 1; i < side; ++i) {
    for (Index s = 0; s < length; ++s) staged[i * kStagedStride + s] = 0;
  }
  for (Index top = 0; top < side; top += kTileRows) {
    for (Index left = 0; left < top + kTileRows; left += kTileVectors) {
      add_products(staged + top * kStagedStride, staged + left * kStagedStride, length,
                   sums + top * side + left, side);
    }
  }
}

template struct ModeKernels<kLevel>;

}  // namespace striate
