#include "runtime/fft.hpp"

#ifdef STRIATE_NO_FFTW

const char* striate::fft_library() { return ""; }

#else

#include <fftw3.h>

#include <mutex>
#include <new>

#include "runtime/scratch.hpp"

#ifndef _WIN32
#include <pthread.h>
#endif

namespace striate {
namespace {

// Only FFTW's execute functions are thread-safe. A fork waits for the planner to be idle.
std::mutex& planner_mutex() {
  static std::mutex* const mutex = [] {
#ifndef _WIN32
    const auto unlock = [] { mutex->unlock(); };
    pthread_atfork([] { mutex->lock(); }, unlock, unlock);
#endif
    return new std::mutex;
  }();
  return *mutex;
}

fftwf_complex* fftw_cast(std::complex<float>* values) {
  return reinterpret_cast<fftwf_complex*>(values);
}

}  // namespace

const char* fft_library() { return fftwf_version; }

// FFTW_ESTIMATE touches neither array and picks the same algorithm on every run. A plan serves
// any other arrays with the same alignment.
Fft::Fft(Index length) {
  const Buffer<std::complex<float> > in(length);
  const Buffer<std::complex<float> > out(length);
  const std::scoped_lock lock(planner_mutex());
  plan_ = fftwf_plan_dft_1d(static_cast<int>(length), fftw_cast(in.data()), fftw_cast(out.data()),
                            FFTW_FORWARD, FFTW_ESTIMATE | FFTW_DESTROY_INPUT);
  if (plan_ == nullptr) throw std::bad_alloc();
}

Fft::~Fft() {
  const std::scoped_lock lock(planner_mutex());
  fftwf_destroy_plan(static_cast<fftwf_plan>(plan_));
}

void Fft::operator()(std::complex<float>* in, std::complex<float>* out) const {
  fftwf_execute_dft(static_cast<fftwf_plan>(plan_), fftw_cast(in), fftw_cast(out));
}

}  // namespace striate

#endif
