#include "runtime/parallel.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <system_error>
#include <thread>
#include <utility>

#include "runtime/require.hpp"

#ifndef _WIN32
#include <pthread.h>
#endif

namespace striate {
namespace {

using namespace std::chrono_literals;

struct Loop {
  LoopBody body;
  const void* closure;
  Index count;
  int seats;      // workers that may take part, the caller included
  int taken = 1;  // guarded by the pool's mutex, like `later` and `error`
  Loop* later = nullptr;
  std::exception_ptr error = nullptr;
  std::atomic<Index> next = 0;
  std::atomic<int> helping = 0;
  std::atomic<bool> stopped = false;
};

thread_local Loop* current_loop = nullptr;
thread_local bool in_pool = false;

// Loops come in quick succession, and waking a sleeper takes longer than a tile: spin first.
template <class Condition>
bool spin_until(const Condition& condition) {
  const auto end = std::chrono::steady_clock::now() + 200us;
  while (!condition()) {
    if (std::chrono::steady_clock::now() > end) return false;
    std::this_thread::yield();
  }
  return true;
}

class Pool {
 public:
  // Never destroyed, so that exit does not wait for it. A forked child, which has none of the
  // threads and perhaps a locked mutex, abandons it for a new one.
  static Pool& instance() {
    static Pool* pool = [] {
#ifndef _WIN32
      pthread_atfork(nullptr, nullptr, [] { pool = new Pool; });
#endif
      return new Pool;
    }();
    return *pool;
  }

  void run(Loop& loop, const Execution& execution) {
    publish(loop);
    work(loop, 0, execution);
    withdraw(loop);
    const auto finished = [&] { return loop.helping == 0; };
    if (!spin_until(finished)) {
      std::unique_lock lock(mutex_);
      while (!left_.wait_for(lock, 10ms, finished)) {
        lock.unlock();
        if (!loop.stopped) guarded(loop, [&] { checkpoint(execution); });
        lock.lock();
      }
    }
    if (loop.error) std::rethrow_exception(loop.error);
  }

  // Each thread frees its scratch memory when it is next idle.
  void release_workspaces() {
    {
      const std::scoped_lock lock(mutex_);
      ++releases_;
      ++published_;
    }
    arrived_.notify_all();
  }

 private:
  void publish(Loop& loop) {
    {
      const std::scoped_lock lock(mutex_);
      try {
        for (; threads_ < seats_ + loop.seats - 1; ++threads_) {
          std::thread([this] { serve(); }).detach();
        }
      } catch (const std::system_error&) {
        loop.seats = std::max(1, threads_ - seats_ + 1);  // the system allows no more threads
      }
      seats_ += loop.seats - 1;
      loop.later = open_;
      open_ = &loop;
      ++published_;
    }
    arrived_.notify_all();
  }

  void withdraw(const Loop& loop) {
    const auto lock = acquire();
    seats_ -= loop.seats - 1;
    Loop** link = &open_;
    while (*link != &loop) link = &(*link)->later;
    *link = loop.later;
  }

  std::unique_lock<std::mutex> acquire() {
    std::unique_lock lock(mutex_, std::defer_lock);
    if (!spin_until([&] { return lock.try_lock(); })) lock.lock();
    return lock;
  }

  template <class Action>
  void guarded(Loop& loop, const Action& action) {
    try {
      action();
    } catch (...) {
      const std::scoped_lock lock(mutex_);
      if (!loop.error) loop.error = std::current_exception();
      loop.stopped = true;
    }
  }

  void work(Loop& loop, int worker, const Execution& execution) {
    current_loop = &loop;
    guarded(loop, [&] {
      for (Index index = loop.next++; index < loop.count; index = loop.next++) {
        checkpoint(execution);
        loop.body(loop.closure, index, worker);
      }
    });
    current_loop = nullptr;
  }

  [[noreturn]] void serve() {
    in_pool = true;
    for (unsigned released = 0;;) {
      auto lock = acquire();
      if (std::exchange(released, releases_) != releases_) {
        lock.unlock();
        free_idle_blocks();
        continue;
      }
      Loop* loop = open_;
      while (loop && (loop->taken == loop->seats || loop->next >= loop->count)) loop = loop->later;
      if (loop) {
        const int worker = loop->taken++;
        ++loop->helping;
        lock.unlock();
        work(*loop, worker, {});
        lock = acquire();
        --loop->helping;  // the loop may now vanish
        left_.notify_all();
        continue;
      }
      const auto news = [this, seen = published_.load()] { return published_ != seen; };
      lock.unlock();
      if (!spin_until(news)) {
        lock.lock();
        arrived_.wait(lock, news);
      }
    }
  }

  std::mutex mutex_;
  std::condition_variable arrived_;
  std::condition_variable left_;
  std::atomic<unsigned> published_ = 0;
  unsigned releases_ = 0;
  Loop* open_ = nullptr;
  int threads_ = 0;
  int seats_ = 0;  // pool threads that the open loops may take
};

}  // namespace

Cancelled::Cancelled() : std::runtime_error("the call was cancelled") {}
Cancelled::~Cancelled() = default;

void release_workspaces() {
  free_idle_blocks();
  Pool::instance().release_workspaces();
}

int worker_count(const Execution& execution) {
  require(execution.threads >= 0 && execution.threads <= kMaxThreads, "threads is ",
          execution.threads, "; it must be from 1 to ", kMaxThreads);
  if (current_loop) return 1;
  return execution.threads > 0 ? execution.threads : default_threads();
}

void checkpoint(const Execution& execution) {
  if (current_loop && current_loop->stopped) throw Cancelled();
  if (!in_pool && execution.cancelled && execution.cancelled()) throw Cancelled();
}

void run_loop(Index count, const Execution& execution, LoopBody body, const void* closure) {
  const auto seats = static_cast<int>(std::min<Index>(worker_count(execution), count));
  if (seats > 1) {
    checkpoint(execution);  // helpers might take every index before the caller polls
    Loop loop{body, closure, count, seats};
    Pool::instance().run(loop, execution);
    return;
  }
  for (Index index = 0; index < count; ++index) {
    checkpoint(execution);
    body(closure, index, 0);
  }
}

}  // namespace striate
