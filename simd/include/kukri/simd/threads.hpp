// The thread pool. It is OpenMP's, so that a process that also runs PyTorch has only one.
#pragma once

namespace kukri::simd {

/// How many threads a call may use from here: 1 inside a parallel region or a forked child.
int NumThreads();

/// Sets the limit for the whole process; 0 restores OpenMP's own. Throws std::invalid_argument outside 0 to 1024.
void SetNumThreads(int threads);

void Parallel(int workers, void (*body)(const void* context, int worker), const void* context);

/// Calls `body(worker)` for each worker in [0, workers), concurrently as far as there are threads.
/// If any call throws, one of the exceptions is rethrown here.
template <class Body>
void Parallel(int workers, const Body& body)
{
    if (workers == 1) return body(0);
    const auto call = [](const void* context, int worker) { (*static_cast<const Body*>(context))(worker); };
    Parallel(workers, call, &body);
}

} // namespace kukri::simd
