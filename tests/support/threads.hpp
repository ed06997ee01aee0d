#pragma once

#include <future>
#include <vector>

namespace ashlar::test {

/// Runs `work(index)` on `count` threads, joins them, and rethrows any exception.
template <class Work>
void run_on_threads(unsigned count, const Work& work) {
    std::vector<std::future<void>> threads;
    threads.reserve(count);
    for (unsigned index = 0; index < count; ++index)
        threads.push_back(std::async(std::launch::async, work, index));
    for (std::future<void>& thread : threads) thread.get();
}

}  // namespace ashlar::test
