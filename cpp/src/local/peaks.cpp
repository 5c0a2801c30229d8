// Peaks, from a bitmap of the pixels that no neighbour exceeds.
#include <bit>
#include <limits>

#include "image/pixels.hpp"
#include "local/extrema.hpp"
#include "local/internal.hpp"

namespace striate {
namespace {

// Some of one word's pixels.
struct Patch {
  Index row;
  Index word;
  Word bits;
};

struct PeakWorkspace {
  Buffer<Word> marked;
  Buffer<Word> flooded;
  Buffer<MarkedBand> bands;
  std::vector<Patch> frontier;
};

constexpr Word widened(Word bits) { return bits | bits << 1 | bits >> 1; }

// The runs of `within` that hold a seed.
constexpr Word runs_with(Word seeds, Word within) {
  Word up = within;
  Word down = within;
  for (int step = 1; step < 64; step *= 2) {
    seeds |= (up & seeds << step) | (down & seeds >> step);
    up &= up << step;
    down &= down >> step;
  }
  return seeds;
}

// A word holds about one peak, so a loop over its bits would be mispredicted. This writes two
// whether or not they are there, and keeps those that are.
void append_marked(View<const Word> words, Index top, Index count, std::vector<Point>& peaks) {
  const Index size = std::ssize(peaks);
  peaks.resize(size + count + 1);
  Point* next = &peaks[size];
  for (Index y = 0; y < words.rows; ++y) {
    for (Index word = 0; word < words.columns; ++word) {
      Word bits = words(y, word);
      do {
        for (int i = 0; i < 2; ++i) {
          *next = {top + y, 64 * word + std::countr_zero(bits | Word{1} << 63)};
          next += bits != 0;
          bits &= bits - 1;
        }
      } while (bits != 0);
    }
  }
  peaks.pop_back();
}

// Marked neighbours are equal, so plateaus are flooded in the bitmap, a word at a time.
template <class T>
class Plateaus {
 public:
  Plateaus(View<const T> values, View<Word> marked, PeakWorkspace& workspace,
           const Execution& execution)
      : values_(values),
        marked_(marked),
        flooded_(workspace.flooded.reserve(marked.shape().size()), marked.shape()),
        frontier_(workspace.frontier),
        execution_(execution) {
    std::fill_n(flooded_.data, flooded_.shape().size(), 0);
  }

  // Whether a marked pixel is the first of a peak: a plateau that has an edge, and no equal pixel
  // beside it that is unmarked, and so leads higher.
  bool begins_peak(Index y, Index x) {
    const Word bit = Word{1} << (x & 63);
    height_ = values_(y, x);
    if (stands_alone(y, x)) return true;
    has_edge_ = leads_higher_ = false;
    frontier_.clear();
    visit({y, x >> 6, bit});
    for (Index visits = 1; !frontier_.empty(); ++visits) {
      if (visits % (1 << 16) == 0) checkpoint(execution_);
      const auto [row, word, bits] = frontier_.back();
      frontier_.pop_back();
      for (Index at = std::max<Index>(row - 1, 0); at < std::min(row + 2, values_.rows); ++at) {
        visit({at, word, widened(bits)});
        if (word > 0) visit({at, word - 1, bits << 63});
        if (word + 1 < marked_.columns) visit({at, word + 1, bits >> 63});
      }
    }
    return has_edge_ && !leads_higher_;
  }

  [[nodiscard]] Word flooded(Index y, Index word) const { return flooded_(y, word); }

 private:
  [[nodiscard]] bool stands_alone(Index y, Index x) const {
    if (y == 0 || x == 0 || y == values_.rows - 1 || x == values_.columns - 1) return false;
    int equal = 0;
    for (Index row = y - 1; row <= y + 1; ++row) {
      for (Index at = x - 1; at <= x + 1; ++at) equal += values_(row, at) == height_;
    }
    return equal == 1;
  }

  void visit(Patch patch) {
    const Word marked = marked_(patch.row, patch.word);
    for (Word bits = patch.bits & ~marked; bits != 0 && !leads_higher_; bits &= bits - 1) {
      const Index x = patch.word * 64 + std::countr_zero(bits);
      if (x >= values_.columns) break;
      has_edge_ = true;
      leads_higher_ = values_(patch.row, x) == height_;
    }
    Word& flooded = flooded_(patch.row, patch.word);
    if (const Word seeds = patch.bits & marked & ~flooded; seeds != 0) {
      patch.bits = runs_with(seeds, marked);
      flooded |= patch.bits;
      frontier_.push_back(patch);
    }
  }

  View<const T> values_;
  View<Word> marked_;
  View<Word> flooded_;
  std::vector<Patch>& frontier_;
  const Execution& execution_;
  T height_ = 0;
  bool has_edge_ = false;
  bool leads_higher_ = false;
};

template <class T>
void all_peaks(View<const T> values, std::vector<Point>& peaks, const Execution& execution) {
  require_pixels(values);
  peaks_above(values, std::numeric_limits<T>::lowest(), peaks, execution);
}

}  // namespace

template <class T>
void peaks_above(View<const T> values, T floor, std::vector<Point>& peaks,
                 const Execution& execution) {
  const Lease<PeakWorkspace> workspace;
  const Shape grouped = bands_of(values.shape());
  const Shape words{grouped.rows * kBandRows, ceil_div(values.columns, 64)};
  const View<Word> marked(workspace->marked.reserve(words.size()), words);
  const Stack<Word> band_words(marked.data, grouped.rows, {kBandRows, words.columns});
  const std::span bands(workspace->bands.reserve(grouped.rows), grouped.rows);
  for_rows(grouped, execution, [&](Index band, int) {
    bands[band] = dispatch<ExtremaKernels>(
        [&](auto k) { return k.mark_highest(values, band * kBandRows, floor, band_words[band]); });
  });
  if (!std::ranges::all_of(bands, &MarkedBand::finite)) require_finite(values, execution);

  Plateaus<T> plateaus(values, marked, *workspace, execution);
  Index certain = 0;
  for (const MarkedBand& band : bands) certain += band.tied ? 0 : band.marks;
  peaks.clear();
  peaks.reserve(certain + certain / 8 + 1);
  for (Index band = 0; band < grouped.rows; ++band) {
    if (band % 32 == 31) checkpoint(execution);
    const Index top = band * kBandRows;
    if (!bands[band].tied) {
      append_marked(band_words[band], top, bands[band].marks, peaks);
      continue;
    }
    for (Index y = top; y < top + kBandRows; ++y) {
      for (Index word = 0; word < words.columns; ++word) {
        for (Word bits = marked(y, word); (bits &= ~plateaus.flooded(y, word)) != 0;
             bits &= bits - 1) {
          const Index x = word * 64 + std::countr_zero(bits);
          if (plateaus.begins_peak(y, x)) peaks.push_back({y, x});
        }
      }
    }
  }
}

template void peaks_above(View<const float>, float, std::vector<Point>&, const Execution&);

void local_peaks(View<const float> values, std::vector<Point>& peaks, const Execution& execution) {
  all_peaks(values, peaks, execution);
}

void local_peaks(View<const double> values, std::vector<Point>& peaks, const Execution& execution) {
  all_peaks(values, peaks, execution);
}

}  // namespace striate
