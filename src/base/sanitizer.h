// AddressSanitizer's calls that put memory out of bounds and back, which do nothing without it.
#pragma once

#if defined(__SANITIZE_ADDRESS__) // gcc
#define HC_SANITIZED 1
#elif defined(__has_feature) // clang
#if __has_feature(address_sanitizer)
#define HC_SANITIZED 1
#endif
#endif

#ifdef HC_SANITIZED
#include <sanitizer/asan_interface.h>
#ifdef __clang__
#pragma clang diagnostic ignored "-Wpass-failed" // the checks keep loops from becoming vectors
#endif
#else
#define HC_SANITIZED 0
#define ASAN_POISON_MEMORY_REGION(address, bytes) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(address, bytes) ((void)0)
#endif
