// The small matrices of a pattern model. Most have a row for each filter, feature or pattern, and a
// column for each cell.
#pragma once

#include <algorithm>
#include <functional>
#include <span>

#include "runtime/scratch.hpp"
#include "striate/execution.hpp"

namespace striate::rgff {

// Starts as zeros. Rows are padded with zeros to whole blocks of vectors, so that products need no
// tails, and by one more cache line, so that rows do not share cache sets.
class Matrix {
 public:
  Matrix() = default;
  Matrix(Index rows, Index columns)
      : shape_{rows, columns},
        stride_(round_up(columns, 2 * kMaxLanes) + kMaxLanes),
        values_(rows * stride_) {}

  [[nodiscard]] Index rows() const { return shape_.rows; }
  [[nodiscard]] Index columns() const { return shape_.columns; }
  [[nodiscard]] View<float> view() { return {values_.data(), shape_, stride_}; }
  [[nodiscard]] View<const float> view() const { return {values_.data(), shape_, stride_}; }
  std::span<float> operator[](Index row) { return {view().row(row), view().row(row) + columns()}; }
  std::span<const float> operator[](Index row) const {
    return {view().row(row), view().row(row) + columns()};
  }

  // Adds rows of zeros, or drops the last ones.
  void resize(Index rows) {
    shape_.rows = rows;
    values_.resize(rows * stride_);
  }

  // `values` must not be one of this matrix's own rows.
  void append(std::span<const float> values) {
    resize(rows() + 1);
    std::ranges::copy(values, (*this)[rows() - 1].begin());
  }

  // Adds row `from` to row `into`, and gives its place to the last row.
  void merge_rows(Index into, Index from);

 private:
  Shape shape_;
  Index stride_ = 0;
  List<float> values_;
};

Matrix product(const Matrix& left, const Matrix& right);
// The dot product of each row of `left` with each row of `right`.
Matrix row_products(const Matrix& left, const Matrix& right);
Matrix transposed(const Matrix& matrix);

float total(std::span<const float> values);
float dot(std::span<const float> first, std::span<const float> second);
void multiply(std::span<float> values, float factor);
void multiply(std::span<float> values, std::span<const float> factors);

// Makes each column sum to 1. Its values must be positive.
void normalise_columns(Matrix& matrix);

// Each row, as a plane of `cells`, under a Gaussian whose sigma is in cells.
Matrix blurred(const Matrix& maps, Shape cells, double sigma);

}  // namespace striate::rgff
