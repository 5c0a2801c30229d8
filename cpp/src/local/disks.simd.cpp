#include "local/disks.hpp"

#include "runtime/lanes.hpp"
#include "runtime/quick_math.hpp"

namespace striate {
namespace {

constexpr Index kWidth = Doubles::size;
constexpr Index kRun = 256;

template <class T>
void accumulate_row(const T* values, Index count, Scaling scaling, PixelSums* prefix) {
  PixelSums total{};
  *prefix++ = total;
  double scaled[kRun + 1];  // after the value on their left
  double* v = scaled + 1;
  double squares[kRun];
  double logs[kRun];
  double tallies[kRun];
  float quick[kRun];
  for (Index first = 0; first < count; first += kRun) {
    const Index size = smaller(kRun, count - first);
    const Index padded = (size + kLanes - 1) / kLanes * kLanes;
    v[-1] = scaling.gain * values[first > 0 ? first - 1 : 0];
    for (Index i = 0; i < size; ++i) v[i] = scaling.gain * values[first + i];
    for (Index i = size; i < padded; ++i) v[i] = 0;
    if (scaling.quick_logs) {
      for (Index i = 0; i < padded; ++i) quick[i] = static_cast<float>(v[i]);
      for (Index i = 0; i < padded; i += kLanes) {
        const Floats value = load(quick + i);
        store(quick + i, value * xsimd::log(xsimd::max(value, Floats(1e-30F))));
      }
      for (Index i = 0; i < padded; ++i) logs[i] = quick[i];
    }
    for (Index i = 0; i < padded; i += kWidth) {
      const Doubles value = Doubles::load_unaligned(v + i);
      const Doubles zero(0.0);
      const Doubles tally =
          xsimd::select(value < zero, Doubles(1.0), zero) +
          xsimd::select(value == Doubles::load_unaligned(v + i - 1), zero, Doubles(kChange));
      tally.store_unaligned(tallies + i);
      ((value - scaling.origin) * (value - scaling.origin)).store_unaligned(squares + i);
      if (scaling.quick_logs) continue;
      (xsimd::max(value, zero) * xsimd::log(xsimd::max(value, Doubles(1e-300))))
          .store_unaligned(logs + i);
    }
    for (Index i = 0; i < size; ++i) {
      total.sum += v[i] - scaling.origin;
      total.squares += squares[i];
      total.logs += logs[i];
      total.tally += tallies[i];
      *prefix++ = total;
    }
  }
}

// One PixelSums fills an AVX vector, or two narrower ones.
#if STRIATE_LEVEL_LANES > 4
using Part = xsimd::batch<double, xsimd::avx>;
#else
using Part = Doubles;
#endif
constexpr Index kPartWidth = Part::size;
constexpr Index kParts = 4 / kPartWidth;

STRIATE_INLINE DiskTotals disk_totals(View<const PixelSums> table, Disk disk) {
  static constexpr double kNumbers[] = {0, 1, 2, 3, 4, 5, 6, 7};
  const Index top = disk.row > disk.reach ? disk.row - disk.reach : 0;
  const Index end = smaller(table.rows, disk.row + disk.reach + 1);
  const auto all = [](Index value) { return Doubles(static_cast<double>(value)); };
  const auto* entries = reinterpret_cast<const double*>(table.data);
  const Doubles zero(0.0);
  Part sums[2][kParts];  // at the chords' starts, and at their ends
  for (Index part = 0; part < kParts; ++part) sums[0][part] = sums[1][part] = Part(0.0);
  Doubles pixels(0.0);
  // The chords' ends are listed first, a vector at a time. Adding 2^52 leaves a whole number in a
  // double's low bits. Chords past the last row read the table's first entry, a zero.
  double places[2][kRun];
  for (Index first = top; first < end; first += kRun) {
    const Index count = (smaller(kRun, end - first) + kWidth - 1) / kWidth * kWidth;
    for (Index i = 0; i < count; i += kWidth) {
      const Doubles rows = Doubles::load_unaligned(kNumbers) + all(first + i);
      const Doubles step = rows - all(disk.row);
      const Doubles room = xsimd::max(all(disk.squared_radius) - step * step, zero);
      const Doubles half = xsimd::floor(xsimd::sqrt(room));
      const Doubles left = xsimd::max(all(disk.column) - half, zero);
      const Doubles right = xsimd::min(all(disk.column + 1) + half, all(table.columns - 1));
      const auto inside = rows < all(end);
      const auto list = [&](Doubles column, double* to) {
        const Doubles place = xsimd::select(inside, rows * all(table.stride) + column, zero);
        (place * 4.0 + 0x1p52).store_unaligned(to);
      };
      list(left, places[0] + i);
      list(right, places[1] + i);
      pixels += xsimd::select(inside, right - left, zero);
    }
    for (Index i = 0; i < count; i += kWidth) {
      STRIATE_UNROLL
      for (Index k = 0; k < 2 * kWidth; ++k) {
        std::uint64_t bits = 0;
        std::memcpy(&bits, &places[k % 2][i + k / 2], sizeof bits);
        const double* entry = entries + (bits & ((std::uint64_t{1} << 52) - 1));
        for (Index part = 0; part < kParts; ++part) {
          sums[k % 2][part] += Part::load_unaligned(entry + part * kPartWidth);
        }
      }
    }
  }
  double inner[4];
  double outer[4];
  for (Index part = 0; part < kParts; ++part) {
    (sums[1][part] - sums[0][part]).store_unaligned(inner + part * kPartWidth);
    sums[1][part].store_unaligned(outer + part * kPartWidth);
  }
  double counts[kWidth];
  pixels.store_unaligned(counts);
  double count = 0;
  for (const double lane : counts) count += lane;
  return {{inner[0], inner[1], inner[2], inner[3]}, count, outer[1]};
}

}  // namespace

template <Simd level>
void DiskKernels<level>::accumulate(const float* values, Index count, Scaling scaling,
                                    PixelSums* prefix) {
  accumulate_row(values, count, scaling, prefix);
}

template <Simd level>
void DiskKernels<level>::accumulate(const double* values, Index count, Scaling scaling,
                                    PixelSums* prefix) {
  accumulate_row(values, count, scaling, prefix);
}

template <Simd level>
void DiskKernels<level>::look_up(View<const PixelSums> table, const Disk* disks, Index count,
                                 DiskTotals* out) {
  for (Index i = 0; i < count; ++i) out[i] = disk_totals(table, disks[i]);
}

template struct DiskKernels<kLevel>;

}  // namespace striate
