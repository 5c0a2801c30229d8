#include "filters/pixel_features/kernels.hpp"
#include "runtime/lanes.hpp"
#include "runtime/quick_math.hpp"

namespace striate {
namespace {

constexpr Index kNoPlane = FeatureRecipe::kUnwanted;
constexpr float kNoHeadroom = 1 / kHeadroom;

STRIATE_INLINE Floats plane_at(const float* planes, Index plane, Index i) {
  return load(planes + plane * kFeatureStride + i);
}

// Fills a plane with value(i), if it is wanted.
template <class Value>
STRIATE_INLINE void fill_plane(float* planes, Index plane, Index count, const Value& value) {
  if (plane == kNoPlane) return;
  float* const out = planes + plane * kFeatureStride;
  for (Index i = 0; i < count; i += kLanes) store(out + i, value(i));
}

// A symmetric matrix, as the planes of its entries.
struct MatrixPlanes {
  const float* xx;
  const float* xy;
  const float* yy;
  const float* xz;
  const float* yz;
  const float* zz;
};

// The planes of eigenvalues go to `out`, the largest first.
STRIATE_INLINE void eigenvalues_2d(const MatrixPlanes& m, Index count, float* out) {
  for (Index i = 0; i < count; i += kLanes) {
    const Floats mean = (load(m.xx + i) + load(m.yy + i)) * 0.5F;
    const Floats gap = magnitude((load(m.xx + i) - load(m.yy + i)) * 0.5F, load(m.xy + i));
    store(out + i, mean + gap);
    store(out + kFeatureStride + i, mean - gap);
  }
}

// A 3 x 3 matrix less its mean eigenvalue, and times `gain`.
struct Traceless {
  Floats xx, yy, zz, xy, xz, yz;

  STRIATE_INLINE Traceless(const MatrixPlanes& m, Index i, Floats mean, Floats gain)
      : xx((load(m.xx + i) - mean) * gain),
        yy((load(m.yy + i) - mean) * gain),
        zz(-(xx + yy)),
        xy(load(m.xy + i) * gain),
        xz(load(m.xz + i) * gain),
        yz(load(m.yz + i) * gain) {}
};

// Write the matrix as mean + size * B, where B has trace 0 and its squared entries sum to 6. B's
// eigenvalues are the roots of t^3 - 3 t - det B.
//
// The usual formula for all three loses half of its digits where two are nearly equal, as they are
// in every tube and sheet. So it gives only the lone root, the one furthest from the others, which
// is always well conditioned. The others are -lone / 2 +- gap, and the gap comes from a sum of
// squares: with P the projection on the lone eigenvector,
//
//     E = B + lone / 2 - (3 lone / 2) P    has the eigenvalues 0, gap and -gap,
//     P = (B^2 + lone B + lone^2 - 3) / (3 lone^2 - 3).
//
// Each step is a short loop, so that the processor overlaps the roots and divisions of many pixels.
void eigenvalues_3d(const MatrixPlanes& m, Index count, float* out) {
  alignas(64) float means[kFeatureBlock.size()];
  alignas(64) float sizes[kFeatureBlock.size()];
  alignas(64) float gains[kFeatureBlock.size()];
  alignas(64) float lones[kFeatureBlock.size()];
  for (Index i = 0; i < count; i += kLanes) {
    const Floats mean = (load(m.xx + i) + load(m.yy + i) + load(m.zz + i)) * (1.0F / 3);
    const Traceless a(m, i, mean, Floats(1.0F));
    const Floats half_sum =
        square(a.zz) - a.xx * a.yy + (square(a.xy) + square(a.xz) + square(a.yz));
    const Floats size = xsimd::sqrt(half_sum * (1.0F / 3));
    store(means + i, mean);
    store(sizes + i, size);
    store(gains + i, Floats(1.0F) / (size + 1e-18F));
  }
  for (Index i = 0; i < count; i += kLanes) {
    const Traceless b(m, i, load(means + i), load(gains + i));
    const Floats determinant = b.xx * (b.yy * b.zz - square(b.yz)) +
                               b.xy * ((b.xz + b.xz) * b.yz - b.xy * b.zz) - b.yy * square(b.xz);
    // 2 cos(acos(r) / 3) on [0, 1], to 2e-7, as a polynomial in r that was fitted at Chebyshev
    // nodes.
    const Floats r = xsimd::abs(determinant) * 0.5F;
    const Floats r2 = r * r;
    const Floats high = r2 * -0.00204821526F + (r * 0.010108459F - 0.0250210704F);
    const Floats low = r2 * (r * 0.0475399479F - 0.0959473401F) + (r * 0.333317135F + 1.73205096F);
    store(lones + i, (high * (r2 * r2) + low) ^ (determinant & Floats(-0.0F)));
  }
  for (Index i = 0; i < count; i += kLanes) {
    const Floats mean = load(means + i);
    const Traceless b(m, i, mean, load(gains + i));
    const Floats lone = load(lones + i);
    // E = -lone / (2 lone^2 - 2) * (B^2 + linear B - 2). One division gives both factors.
    const Floats inverse = Floats(1.0F) / (lone * (square(lone) - 1.0F));
    const Floats linear = (Floats(2.0F) - square(lone)) * (square(lone) - 1.0F) * inverse;
    const Floats ex = b.xx * (b.xx + linear) + (square(b.xy) + (square(b.xz) - 2.0F));
    const Floats ey = b.yy * (b.yy + linear) + (square(b.xy) + (square(b.yz) - 2.0F));
    const Floats exy = b.xy * (linear - b.zz) + b.xz * b.yz;
    const Floats exz = b.xz * (linear - b.yy) + b.xy * b.yz;
    const Floats eyz = b.yz * (linear - b.xx) + b.xy * b.xz;
    const Floats half_sum = square(ex + ey) - ex * ey + (square(exy) + square(exz) + square(eyz));
    const Floats size = load(sizes + i);
    const Floats gap = xsimd::sqrt(half_sum) * xsimd::abs(lone * lone * inverse * 0.5F) * size;
    const Floats alone = mean + lone * size;
    const Floats centre = mean - lone * size * 0.5F;
    const Floats upper = centre + gap;
    const Floats lower = centre - gap;
    store(out + i, xsimd::max(alone, upper));
    store(out + kFeatureStride + i, xsimd::max(lower, xsimd::min(alone, upper)));
    store(out + 2 * kFeatureStride + i, xsimd::min(alone, lower));
  }
}

template <int axes>
STRIATE_INLINE void find_eigenvalues(const MatrixPlanes& m, Index count, float* out) {
  if constexpr (axes == 2) {
    eigenvalues_2d(m, count, out);
  } else {
    eigenvalues_3d(m, count, out);
  }
}

// `values` are the planes of the Hessian's eigenvalues.
template <int axes>
STRIATE_INLINE void ridge_strengths(const FeatureRecipe& recipe, const float* values, Index count,
                                    float* planes) {
  const bool black = recipe.black_ridges;
  const Floats sign(black ? 1.0F : -1.0F);
  const Floats zero(0.0F);
  // The eigenvalues of the image in which ridges are black, the largest first.
  const auto curvature = [=](int rank, Index i) {
    return plane_at(values, black ? rank : axes - 1 - rank, i) * sign;
  };
  fill_plane(planes, recipe.sato, count, [&, gain = recipe.gains[0]](Index i) {
    Floats across = xsimd::max(curvature(0, i), zero);
    if constexpr (axes == 3) across = xsimd::sqrt(across * xsimd::max(curvature(1, i), zero));
    return across * kNoHeadroom * gain;
  });
  fill_plane(planes, recipe.frangi, count, [&, rate = recipe.frangi_rate](Index i) {
    constexpr float kTiny = 1e-37F;
    constexpr float kRatioRate = 2;  // 1 / (2 alpha^2), and the same for beta
    const Floats one(1.0F);
    const Floats most = curvature(0, i);
    const Floats next = curvature(axes - 2, i);  // `most` again in an image
    const Floats along = curvature(axes - 1, i);
    Floats norm = square(most) + square(along);
    Floats shape = decay(square(along) * kRatioRate / (xsimd::abs(most * next) + kTiny));
    if constexpr (axes == 3) {
      norm += square(next);
      shape *= one - decay(square(next) * kRatioRate / (square(most) + kTiny));
    }
    // On a ridge, the curvatures across it are positive, and larger in size than that along it.
    return xsimd::select(next + along > zero, shape * (one - decay(norm * rate)), zero);
  });
}

template <int axes>
void features_of_jet(const FeatureRecipe& given, const float* terms, Index count, float* planes) {
  using namespace jet_plane;
  const FeatureRecipe recipe = given;  // which the stores cannot then be thought to change
  const auto term = [=](int plane, Index i) { return plane_at(terms, plane, i); };
  fill_plane(planes, recipe.intensity, count,
             [&](Index i) { return term(kL, i) * kNoHeadroom * recipe.gains[0] + recipe.level; });
  fill_plane(planes, recipe.gradient, count, [&](Index i) {
    Floats sum = square(term(kX, i)) + square(term(kY, i));
    if constexpr (axes == 3) sum += square(term(kZ, i));
    return xsimd::sqrt(sum) * kNoHeadroom * recipe.gains[1];
  });
  fill_plane(planes, recipe.laplacian, count, [&](Index i) {
    Floats sum = term(kXX, i) + term(kYY, i);
    if constexpr (axes == 3) sum += term(kZZ, i);
    return sum * kNoHeadroom * recipe.gains[2];
  });
  fill_plane(planes, recipe.hessian_norm, count, [&](Index i) {
    Floats sum = square(term(kXX, i)) + square(term(kYY, i)) + square(term(kXY, i)) * 2.0F;
    if constexpr (axes == 3) {
      sum += square(term(kZZ, i)) + (square(term(kXZ, i)) + square(term(kYZ, i))) * 2.0F;
    }
    return sum;
  });
  if (recipe.hessian == kNoPlane && recipe.sato == kNoPlane && recipe.frangi == kNoPlane) return;

  alignas(64) float values[axes * kFeatureStride];
  const auto entry = [=](int plane) { return terms + plane * kFeatureStride; };
  find_eigenvalues<axes>({entry(kXX), entry(kXY), entry(kYY), entry(kXZ), entry(kYZ), entry(kZZ)},
                         count, values);
  for (int rank = 0; rank < axes && recipe.hessian != kNoPlane; ++rank) {
    fill_plane(planes, recipe.hessian + rank, count,
               [&](Index i) { return plane_at(values, rank, i) * kNoHeadroom * recipe.gains[2]; });
  }
  ridge_strengths<axes>(recipe, values, count, planes);
}

template <int axes>
void features_of_tensor(const FeatureRecipe& recipe, const float* terms, Index count,
                        float* planes) {
  using namespace tensor_plane;
  const auto entry = [=](int plane) { return terms + plane * kFeatureStride; };
  find_eigenvalues<axes>({entry(kXX), entry(kXY), entry(kYY), entry(kXZ), entry(kYZ), entry(kZZ)},
                         count, planes + recipe.tensor * kFeatureStride);
  const float gain = recipe.tensor_gain;
  for (Index plane = recipe.tensor; plane < recipe.tensor + axes; ++plane) {
    fill_plane(planes, plane, count, [&](Index i) {  // only rounding can make one negative
      return xsimd::max(plane_at(planes, plane, i), Floats(0.0F)) * (kNoHeadroom * kNoHeadroom) *
             gain;
    });
  }
}

// Moves four channels of `count` pixels, at most a vector of them.
STRIATE_INLINE void interleave_four(const float* planes, Index count, float* out, Index step) {
  Floats even[2];
  Floats odd[2];
  Floats pixels[4];
  interleave(plane_at(planes, 0, 0), plane_at(planes, 2, 0), even[0], even[1]);
  interleave(plane_at(planes, 1, 0), plane_at(planes, 3, 0), odd[0], odd[1]);
  interleave(even[0], odd[0], pixels[0], pixels[1]);
  interleave(even[1], odd[1], pixels[2], pixels[3]);
  if (step == 4 && count == kLanes) {
    STRIATE_UNROLL
    for (int v = 0; v < 4; ++v) store(out + v * kLanes, pixels[v]);
    return;
  }
  alignas(64) float values[4 * kLanes];
  STRIATE_UNROLL
  for (int v = 0; v < 4; ++v) store(values + v * kLanes, pixels[v]);
  for (Index i = 0; i < count; ++i) std::memcpy(out + i * step, values + 4 * i, 4 * sizeof(float));
}

template <int channels>
STRIATE_INLINE void interleave_few(const float* __restrict planes, Index count,
                                   float* __restrict out, Index step) {
  const auto move = [=](Index apart) {
    for (Index i = 0; i < count; ++i) {
      for (int c = 0; c < channels; ++c) out[i * apart + c] = planes[c * kFeatureStride + i];
    }
  };
  step == channels ? move(channels) : move(step);  // compilers vectorise the first
}

}  // namespace

template <Simd level>
void PixelFeatureKernels<level>::from_jet(const FeatureRecipe& recipe, const float* terms,
                                          Index count, float* planes) {
  (recipe.volume ? features_of_jet<3> : features_of_jet<2>)(recipe, terms, count, planes);
}

template <Simd level>
void PixelFeatureKernels<level>::from_tensor(const FeatureRecipe& recipe, const float* terms,
                                             Index count, float* planes) {
  (recipe.volume ? features_of_tensor<3> : features_of_tensor<2>)(recipe, terms, count, planes);
}

template <Simd level>
void PixelFeatureKernels<level>::products(bool volume, const float* terms, Index count, float* out,
                                          Index stride) {
  for_vectors(count, [=](Index i, Index lanes) {
    const auto put = [=](int plane, Floats value) {
      store_first(out + plane * stride + i, value, lanes);
    };
    const Floats x = plane_at(terms, jet_plane::kX, i);
    const Floats y = plane_at(terms, jet_plane::kY, i);
    put(tensor_plane::kXX, x * x);
    put(tensor_plane::kXY, x * y);
    put(tensor_plane::kYY, y * y);
    if (!volume) return;
    const Floats z = plane_at(terms, jet_plane::kZ, i);
    put(tensor_plane::kXZ, x * z);
    put(tensor_plane::kYZ, y * z);
    put(tensor_plane::kZZ, z * z);
  });
}

template <Simd level>
float PixelFeatureKernels<level>::largest(const float* values, Index count) {
  Floats most(0.0F);
  for_vectors(
      count, [&](Index i, Index lanes) { most = xsimd::max(most, load_first(values + i, lanes)); });
  return lane_max(most);
}

template <Simd level>
void PixelFeatureKernels<level>::interleave(const float* planes, Index channels, Index count,
                                            float* out, Index step) {
  if (channels == 1) return interleave_few<1>(planes, count, out, step);
  if (channels == 2) return interleave_few<2>(planes, count, out, step);
  if (channels == 3) return interleave_few<3>(planes, count, out, step);
  for_vectors(count, [=](Index i, auto pixels) {
    for (Index next = 0; next < channels; next += 4) {
      const Index c = smaller(next, channels - 4);  // the last four may repeat some
      interleave_four(planes + c * kFeatureStride + i, pixels, out + i * step + c, step);
    }
  });
}

template struct PixelFeatureKernels<kLevel>;

}  // namespace striate
