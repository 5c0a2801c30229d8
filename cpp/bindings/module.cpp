#include <map>
#include <string>

#include "convert.hpp"
#include "striate/limits.hpp"

namespace striate::python {
namespace {

auto& areas() {
  static std::map<std::string, void (*)(py::module_&)> by_name;
  return by_name;
}

}  // namespace

Area::Area(const char* name, void (*define)(py::module_&)) { areas().emplace(name, define); }

PYBIND11_MODULE(_core, core) {
  // NOLINTNEXTLINE(performance-unnecessary-value-param): pybind11 fixes the signature
  py::register_local_exception_translator([](std::exception_ptr thrown) {
    try {
      if (thrown) std::rethrow_exception(thrown);
    } catch (const Cancelled&) {
      if (PyErr_Occurred() == nullptr) PyErr_SetNone(PyExc_KeyboardInterrupt);
    }
  });
  core.attr("MAX_PIXELS") = kMaxPixels;
  core.attr("MAX_SIDE") = kMaxSide;
  core.attr("MAX_THREADS") = kMaxThreads;
  core.def("default_threads", default_threads);
  core.def("release_workspaces", release_workspaces);
  core.def("stop_when", stop_when);
  core.def("process_limits", [](const std::string& root) {
    const ProcessLimits limits = process_limits(root);
    return py::make_tuple(limits.cpus, limits.free_memory);
  });
  core.def("build_info", [] {
    const BuildInfo info = build_info();
    return py::make_tuple(info.version, info.simd, info.fftw);
  });
  for (const auto& [name, define] : areas()) {
    py::module_ area = core.def_submodule(name.c_str());
    define(area);
  }
}

}  // namespace striate::python
