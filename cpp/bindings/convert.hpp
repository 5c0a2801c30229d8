// Between NumPy arrays and views, and between Python's interpreter and a running call.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <vector>

#include "striate/execution.hpp"
#include "striate/view.hpp"

namespace striate::python {

namespace py = pybind11;

// A C-contiguous array. Mark an output `py::arg("out").noconvert()`, or a copy may be written.
template <class T>
using Array = py::array_t<T, py::array::c_style>;

// One at namespace scope in each bindings file makes the submodule `_core.<name>`.
struct Area {
  Area(const char* name, void (*define)(py::module_&));
};

// These take what `striate._arrays` prepared: (H, W) or (H, W, 3), and batches of them.
Image to_image(const py::array& image);
std::vector<Image> to_images(const py::array& batch);

template <class T>
View<const T> to_view(const Array<T>& matrix) {
  if (matrix.ndim() != 2) throw py::value_error("expected a 2-D array");
  return {matrix.data(), {matrix.shape(0), matrix.shape(1)}};
}

template <class T>
std::vector<View<const T>> to_views(const std::vector<Array<T>>& matrices) {
  std::vector<View<const T>> views;
  views.reserve(matrices.size());
  for (const Array<T>& matrix : matrices) views.push_back(to_view(matrix));
  return views;
}

template <class T>
View<T> to_mutable_view(Array<T>& matrix) {
  return {matrix.mutable_data(), to_view(matrix).shape()};
}

template <class T>
Array<T> to_array(const std::vector<T>& values) {
  return Array<T>(std::ssize(values), values.data());
}

// The last two axes are a plane; all others count planes.
template <class T>
Stack<T> to_mutable_stack(Array<T>& planes) {
  const Shape shape{planes.shape(planes.ndim() - 2), planes.shape(planes.ndim() - 1)};
  return {planes.mutable_data(), shape.size() > 0 ? planes.size() / shape.size() : 0, shape};
}

// Polls for Ctrl-C; the pending KeyboardInterrupt is raised in place of Cancelled.
Execution interruptible(int threads);

// Signals reach the main thread only. Calls on this thread will also stop once predicate() holds.
void stop_when(const py::function& predicate);

// Runs work(execution) without the GIL. `work` must not touch Python objects.
template <class Work>
auto released(int threads, const Work& work) {
  const Execution execution = interruptible(threads);
  const py::gil_scoped_release unlocked;
  return work(execution);
}

// An optional mask; None becomes a view with no data.
using Marks = std::optional<Array<std::uint8_t>>;
inline View<const std::uint8_t> to_mask(const Marks& marks) {
  return marks ? to_view(*marks) : View<const std::uint8_t>{};
}

}  // namespace striate::python
