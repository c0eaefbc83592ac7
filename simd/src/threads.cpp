#include "kukri/simd/threads.hpp"

#include <omp.h>
#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <stdexcept>
#include <string>

namespace kukri::simd {
namespace {

constexpr int kMaxThreads = 1024;
std::atomic<int> limit{0};

// The pool's threads do not survive a fork, and a child that waits for them hangs.
std::atomic<bool> forked{false};
[[maybe_unused]] const int kForkHandler = pthread_atfork(nullptr, nullptr, [] { forked = true; });

} // namespace

int NumThreads()
{
    if (forked || omp_in_parallel() != 0) return 1;
    const int threads = limit.load(std::memory_order_relaxed);
    return threads > 0 ? threads : std::min(omp_get_max_threads(), kMaxThreads);
}

void SetNumThreads(int threads)
{
    if (threads < 0 || threads > kMaxThreads) {
        throw std::invalid_argument("the number of threads is " + std::to_string(threads) + "; it must be 1 to " +
                                    std::to_string(kMaxThreads) + ", or 0 for all");
    }
    limit = threads;
}

void Parallel(int workers, void (*body)(const void*, int), const void* context)
{
    const int threads = std::min(workers, NumThreads());
    if (threads <= 1) {
        for (int worker = 0; worker < workers; ++worker) body(context, worker);
        return;
    }
    std::exception_ptr failure;
#pragma omp parallel num_threads(threads) default(none) shared(workers, body, context, failure)
    try {
        for (int worker = omp_get_thread_num(); worker < workers; worker += omp_get_num_threads()) {
            body(context, worker);
        }
    } catch (...) {
#pragma omp critical(kukri_failure)
        failure = std::current_exception();
    }
    if (failure) std::rethrow_exception(failure);
}

} // namespace kukri::simd
