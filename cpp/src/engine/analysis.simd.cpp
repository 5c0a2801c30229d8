#include "engine/analysis.hpp"
#include "engine/complex_lanes.hpp"
#include "runtime/lanes.hpp"

namespace striate {
namespace {

#ifdef STRIATE_NO_FFTW
void transform_any_length(const Bluestein& fft, const Forward& forward, const float* in,
                          const AnalysisScratch& scratch) {
  BluesteinKernels<kLevel>::run(fft, in, forward.gather.data(), scratch.rows, scratch.out);
}
#else
// FFTW wants each line on its own, so the lanes are transposed out of their elements and back.
void transform_any_length(const Fft& fft, const Forward& forward, const float* in,
                          const AnalysisScratch& scratch) {
  const Index length = forward.side->length;
  const Index stride = 2 * round_up(length, kMaxLanes);
  const std::int32_t* gather = forward.gather.data();
  for (Index n = 0; n < length; n += kLanes / 2) {
    Floats square[kLanes];
    for (Index i = 0; i < kLanes; ++i) {
      const Index sample = n + i / 2 < length ? gather[n + i / 2] : 0;
      square[i] = load(in + sample * kElement + i % 2 * kLanes);
    }
    transpose(square);
    for (Index i = 0; i < kLanes; ++i) store(scratch.rows + i * stride + 2 * n, square[i]);
  }
  for (Index i = 0; i < kLanes; ++i) {
    fft(reinterpret_cast<std::complex<float>*>(scratch.rows + i * stride),
        reinterpret_cast<std::complex<float>*>(scratch.in + i * stride));
  }
  for (Index n = 0; n < length; n += kLanes / 2) {
    transpose(scratch.in + 2 * n, stride, scratch.out + n * kElement, kLanes);
  }
}
#endif

// Transforms the elements of `in` into `scratch.out`. The other two lines may be overwritten.
void fourier(const Forward& forward, const float* in, const AnalysisScratch& scratch) {
  if (forward.any_length) transform_any_length(*forward.any_length, forward, in, scratch);
  if (forward.smooth) {
    LaneFftKernels<kLevel>::run(*forward.smooth, in, forward.gather.data(), scratch.out);
  }
}

// Frequency k of the two real signals that went in as real and imaginary parts.
STRIATE_INLINE void split(const float* out, Index length, Index k, Complex& first,
                          Complex& second) {
  const Complex z = load_element(out + k * kElement);
  const Complex mirror = load_element(out + (k > 0 ? length - k : 0) * kElement);
  first = first_of_pair(z, mirror) * Floats(0.5F);
  second = second_of_pair(z, mirror) * Floats(0.5F);
}

// The two signals' cosine transforms: the real part of exp(-i pi k / 2n) times frequency k.
void cosines(const Side& side, const float* out, float* to) {
  const float* roots = side.roots.data();
  for (Index k = 0; k < side.length; ++k) {
    Complex first;
    Complex second;
    split(out, side.length, k, first, second);
    const Complex root = broadcast(roots + 2 * k);
    store_element(to + k * kElement, {first.re * root.re + first.im * root.im,
                                      second.re * root.re + second.im * root.im});
  }
}

}  // namespace

// Step 3. The first half of the rows are real parts and the second half imaginary parts.
template <Simd level>
void AnalysisKernels<level>::rows(const Forward& forward, const AnalysisScratch& scratch,
                                  Index stride, Index top, float* slabs, Index slab_size) {
  const Index length = forward.side->length;
  for (Index x = 0; x < length; x += kLanes) {
    for (Index half = 0; half < 2; ++half) {
      transpose(scratch.rows + half * kLanes * stride + x, stride,
                scratch.in + x * kElement + half * kLanes, kElement);
    }
  }
  fourier(forward, scratch.in, scratch);

  float* const first_row = slabs + top * kElement;
  if (forward.side->mirrored) {
    cosines(*forward.side, scratch.out, scratch.in);
    const Index padded = round_up(length, kElement);
    for (Index k = length; k < padded; ++k) store_element(scratch.in + k * kElement, zero());
    for (Index k = 0; k < padded; k += kLanes) {
      float* to = first_row + k / kElement * slab_size + k % kElement;
      for (Index half = 0; half < 2; ++half) {
        transpose(scratch.in + k * kElement + half * kLanes, kElement,
                  to + half * kLanes * kElement, kElement);
      }
    }
    return;
  }
  for (Index k = 0; k <= length / 2; k += kLanes) {
    alignas(64) float parts[kLanes][2 * kElement];
    for (Index i = 0; i < kLanes; ++i) {
      Complex first = zero();
      Complex second = zero();
      if (k + i <= length / 2) split(scratch.out, length, k + i, first, second);
      store_element(parts[i], first);
      store_element(parts[i] + kElement, second);
    }
    for (Index part = 0; part < 4; ++part) {
      float* to = first_row + k / kLanes * slab_size + part / 2 * kLanes * kElement;
      transpose(reinterpret_cast<const float*>(parts) + part * kLanes, 2 * kElement,
                to + part % 2 * kLanes, kElement);
    }
  }
}

// Step 4.
template <Simd level>
void AnalysisKernels<level>::columns(const Forward& forward, const AnalysisScratch& scratch,
                                     float* slab) {
  fourier(forward, slab, scratch);
  if (forward.side->mirrored) return cosines(*forward.side, scratch.out, slab);
  std::memcpy(slab, scratch.out, forward.side->length * kElement * sizeof(float));
}

template struct AnalysisKernels<kLevel>;

}  // namespace striate
