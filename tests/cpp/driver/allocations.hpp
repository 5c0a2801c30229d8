#pragma once

// A DLL keeps its own operator new, so its allocations cannot be counted.
#if defined(_WIN32) && defined(STRIATE_SHARED)
#define STRIATE_SEPARATE_HEAP
#endif

namespace striate::driver {

// Calls of operator new so far, on all threads.
long long allocations();

}  // namespace striate::driver
