/// \file
/// Symbol visibility. Only what is marked STRIATE_API leaves the shared library.
#pragma once

#if !defined(STRIATE_SHARED)
#define STRIATE_API
#elif !defined(_WIN32)
#define STRIATE_API __attribute__((visibility("default")))
#elif defined(STRIATE_BUILDING)
#define STRIATE_API __declspec(dllexport)
#else
#define STRIATE_API __declspec(dllimport)
#endif
