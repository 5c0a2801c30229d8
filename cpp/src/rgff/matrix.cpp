#include "rgff/matrix.hpp"

#include <algorithm>
#include <functional>

#include "image/blur.hpp"
#include "image/row_kernels.hpp"
#include "rgff/kernels.hpp"

namespace striate::rgff {

void Matrix::merge_rows(Index into, Index from) {
  Matrix& self = *this;
  std::ranges::transform(self[into], self[from], self[into].begin(), std::plus());
  if (from != rows() - 1) std::ranges::copy(self[rows() - 1], self[from].begin());
  resize(rows() - 1);
}

Matrix product(const Matrix& left, const Matrix& right) {
  Matrix out(left.rows(), right.columns());
  dispatch<Kernels>([&](auto k) { k.product(left.view(), right.view(), out.view()); });
  return out;
}

Matrix row_products(const Matrix& left, const Matrix& right) {
  Matrix out(left.rows(), right.rows());
  dispatch<Kernels>([&](auto k) { k.row_products(left.view(), right.view(), out.view()); });
  return out;
}

Matrix transposed(const Matrix& matrix) {
  Matrix out(matrix.columns(), matrix.rows());
  for (Index i = 0; i < matrix.rows(); ++i) {
    for (Index j = 0; j < matrix.columns(); ++j) out[j][i] = matrix[i][j];
  }
  return out;
}

float total(std::span<const float> values) {
  return dispatch<RowKernels>([&](auto k) { return k.sum(values.data(), std::ssize(values)); });
}

float dot(std::span<const float> first, std::span<const float> second) {
  return dispatch<RowKernels>(
      [&](auto k) { return k.dot(first.data(), second.data(), std::ssize(first)); });
}

void multiply(std::span<float> values, float factor) {
  for (float& value : values) value *= factor;
}

void multiply(std::span<float> values, std::span<const float> factors) {
  std::ranges::transform(values, factors, values.begin(), std::multiplies());
}

void normalise_columns(Matrix& matrix) {
  List<float> factors(matrix.columns());
  for (Index i = 0; i < matrix.rows(); ++i) {
    std::ranges::transform(factors, matrix[i], factors.begin(), std::plus());
  }
  for (float& factor : factors) factor = 1 / factor;
  for (Index i = 0; i < matrix.rows(); ++i) multiply(matrix[i], factors);
}

Matrix blurred(const Matrix& maps, Shape cells, double sigma) {
  Matrix out(maps.rows(), maps.columns());
  for (Index i = 0; i < maps.rows(); ++i) {
    blur({maps[i].data(), cells}, sigma, {out[i].data(), cells}, {.threads = 1});
  }
  return out;
}

}  // namespace striate::rgff
