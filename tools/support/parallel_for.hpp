#pragma once

#include <atomic>
#include <functional>
#include <future>
#include <vector>

namespace ashlar::tools {

/// Calls `run_task` with each index below `task_count`, on up to `thread_count` threads. An exception cancels
/// the tasks that have not started, and is rethrown.
inline void run_in_parallel(std::size_t task_count, std::size_t thread_count,
                            const std::function<void(std::size_t)>& run_task) {
    std::atomic<std::size_t> next_index = 0;
    const auto run_tasks = [&] {
        try {
            for (std::size_t index = next_index++; index < task_count; index = next_index++) run_task(index);
        } catch (...) {
            next_index = task_count;
            throw;
        }
    };
    std::vector<std::future<void>> workers;
    while (workers.size() < std::min(task_count, thread_count))
        workers.push_back(std::async(std::launch::async, run_tasks));
    for (std::future<void>& worker : workers) worker.get();
}

}  // namespace ashlar::tools
