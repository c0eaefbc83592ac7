// Cache sizes, and memory for packed data.
#pragma once

#include <cstdint>
#include <memory>

namespace kukri::simd {

constexpr int64_t CeilDiv(int64_t a, int64_t b) { return (a + b - 1) / b; }
constexpr int64_t RoundUp(int64_t a, int64_t b) { return CeilDiv(a, b) * b; }

/// One core's L2 cache, in bytes.
int64_t L2Bytes();
/// The share of the last-level cache that a process can count on.
int64_t L3Bytes();

/// Uninitialised and aligned to a cache line; on huge pages when it is large. Throws std::bad_alloc.
std::shared_ptr<char> Allocate(int64_t bytes);

/// The calling thread's working memory. It is kept between calls, and valid until the next.
char* ThreadScratch(int64_t bytes);

} // namespace kukri::simd
