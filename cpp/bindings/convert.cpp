#include "convert.hpp"

#include <chrono>

namespace striate::python {
namespace {

Sample sample_of(const py::array& array) {
  if (py::isinstance<py::array_t<std::uint8_t>>(array)) return Sample::uint8;
  if (py::isinstance<py::array_t<std::uint16_t>>(array)) return Sample::uint16;
  if (py::isinstance<py::array_t<float>>(array)) return Sample::float32;
  if (py::isinstance<py::array_t<double>>(array)) return Sample::float64;
  throw py::type_error("expected uint8, uint16, float32 or float64 pixels");
}

// The predicate lives in the Python thread's state, which holds the GIL when it lets go of it.
constexpr const char* kStopKey = "striate.stop";

bool asked_to_stop() {
  const py::handle state(PyThreadState_GetDict());
  return state.contains(kStopKey) && state[kStopKey]().cast<bool>();
}

}  // namespace

std::vector<Image> to_images(const py::array& batch) {
  if (batch.ndim() < 2) throw py::value_error("expected an image");
  Image first;
  first.colour = batch.ndim() > 2 && batch.shape(batch.ndim() - 1) == 3;
  const Index leading = batch.ndim() - (first.colour ? 3 : 2);
  first.data = static_cast<const std::byte*>(batch.data());
  first.sample = sample_of(batch);
  first.shape = {batch.shape(leading), batch.shape(leading + 1)};
  first.row_stride = batch.strides(leading);
  first.column_stride = batch.strides(leading + 1);
  if (first.colour) first.channel_stride = batch.strides(leading + 2);

  Index count = 1;
  for (Index axis = 0; axis < leading; ++axis) count *= batch.shape(axis);
  std::vector<Image> images(count, first);
  for (Index i = 0; i < count; ++i) {
    for (Index axis = leading - 1, rest = i; axis >= 0; rest /= batch.shape(axis--)) {
      images[i].data += rest % batch.shape(axis) * batch.strides(axis);
    }
  }
  return images;
}

Image to_image(const py::array& image) {
  const std::vector<Image> images = to_images(image);
  if (images.size() != 1) throw py::value_error("expected one image, not a batch");
  return images.front();
}

void stop_when(const py::function& predicate) {
  const py::handle state(PyThreadState_GetDict());
  state[kStopKey] = predicate;
}

Execution interruptible(int threads) {
  using Clock = std::chrono::steady_clock;
  return {threads, [] {
            constexpr std::chrono::milliseconds kInterval(100);  // taking the GIL can cost 5 ms
            thread_local Clock::time_point due;  // outlives the call, so short calls poll too
            if (Clock::now() < due) return false;
            const py::gil_scoped_acquire locked;
            due = Clock::now() + kInterval;
            return PyErr_Occurred() != nullptr || PyErr_CheckSignals() != 0 || asked_to_stop();
          }};
}

}  // namespace striate::python
