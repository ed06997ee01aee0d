// The queue. Work runs as late as Vulkan allows: when the host waits for it, or for later work.
#include "simulated/entry_points.hpp"
#include "simulated/execution.hpp"

namespace ashlar::tools::simulated {
namespace {

std::uint64_t get_last_submission(const Driver& driver) {
    return driver.finished_submission_count + driver.queue.size();
}

void run_commands(Driver& driver, const std::vector<Command>& commands) {
    Execution execution(driver);
    for (const Command& command : commands) {
        // The destruction of a resource in use has already been reported.
        if (!std::ranges::all_of(command.resources,
                                 [&](Id id) { return driver.find_resource(id) != nullptr; })) {
            continue;
        }
        driver.function = command.function;
        command.run(execution);
    }
}

void run_until(Driver& driver, std::uint64_t submission) {
    for (; driver.is_pending(submission); ++driver.finished_submission_count) {
        for (const auto& commands : driver.queue.front().command_buffers) run_commands(driver, commands);
        driver.queue.pop_front();
    }
}

/// Queues the work, and marks its resources and their memory as in use until it has executed.
void enqueue_submission(Driver& driver, Submission submission, VkFence fence_handle) {
    const std::uint64_t serial = get_last_submission(driver) + 1;
    for (const auto& commands : submission.command_buffers) {
        for (const Command& command : commands) {
            for (const Id id : command.resources) {
                Resource* resource = driver.find_resource(id);
                if (!driver.check(resource != nullptr, "vkQueueSubmit-pCommandBuffers-00070",
                                  "a resource of {} was destroyed after recording", command.function)) {
                    continue;
                }
                resource->last_submission = serial;
                for (const Part& part : resource->parts) {
                    if (Memory* memory = find_record(driver.memories, part.bound.memory))
                        memory->last_submission = serial;
                }
            }
        }
    }
    driver.queue.push_back(std::move(submission));
    if (Fence* fence =
            fence_handle == VK_NULL_HANDLE ? nullptr : driver.find_live(driver.fences, fence_handle)) {
        driver.check(!fence->is_signal_scheduled, "vkQueueSubmit-fence-00063",
                     "the fence is signalled or in use");
        fence->is_signal_scheduled = true;
        fence->last_submission = serial;
    }
}

VkResult submit(Driver& driver, std::uint32_t count, const VkSubmitInfo* batches, VkFence fence) {
    if (const VkResult failure = driver.inject_failure()) return failure;
    Submission submission;
    for (const VkSubmitInfo& batch : std::span(batches, count)) {
        for (VkCommandBuffer handle : std::span(batch.pCommandBuffers, batch.commandBufferCount)) {
            CommandBuffer& commands = from_handle(handle);
            if (!driver.check(commands.state == CommandBuffer::State::executable,
                              "vkQueueSubmit-pCommandBuffers-00070",
                              "the command buffer is not executable")) {
                continue;
            }
            driver.check(!driver.is_pending(commands.last_submission) ||
                             (commands.usage & VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT),
                         "vkQueueSubmit-pCommandBuffers-00071", "the command buffer is pending already");
            if (commands.usage & VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT) {
                commands.state = CommandBuffer::State::invalid;
            }
            commands.last_submission = get_last_submission(driver) + 1;
            submission.command_buffers.push_back(commands.commands);
        }
    }
    enqueue_submission(driver, std::move(submission), fence);
    return VK_SUCCESS;
}

bool check_sparse_bind(Driver& driver, const ResourceRequirements& requirements,
                       const VkSparseMemoryBind& bind) {
    if (!driver.check(
            padding_for(bind.resourceOffset | bind.memoryOffset | bind.size, requirements.alignment) == 0,
            "VkSparseMemoryBind-resourceOffset-09491", "offsets and size must be multiples of {}",
            requirements.alignment) ||
        !driver.check(bind.size != 0 && range_fits(bind.resourceOffset, bind.size, requirements.size),
                      "VkSparseMemoryBind-size-01100",
                      "size is zero, or resourceOffset + size exceeds the buffer size")) {
        return false;
    }
    if (bind.memory == VK_NULL_HANDLE) return true;
    const Memory* memory = driver.find_live(driver.memories, bind.memory);
    return memory && check_sparse_memory(driver, requirements.type_bits, memory->info, bind);
}

void bind_pages(Buffer& buffer, const VkSparseMemoryBind& bind) {
    const VkDeviceSize page = buffer.parts[0].requirements.alignment;
    for (VkDeviceSize processed_bytes = 0; processed_bytes < bind.size; processed_bytes += page) {
        buffer.pages[(bind.resourceOffset + processed_bytes) / page] = {
            bind.memory, bind.memoryOffset + processed_bytes, page};
    }
}

VkResult bind_sparse(Driver& driver, std::uint32_t count, const VkBindSparseInfo* batches, VkFence fence) {
    if (const VkResult failure = driver.inject_failure()) return failure;
    std::vector<Command> commands;
    for (const VkBindSparseInfo& batch : std::span(batches, count)) {
        driver.check(batch.imageBindCount + batch.imageOpaqueBindCount == 0, "not-simulated",
                     "sparse image binds are not simulated");
        for (const VkSparseBufferMemoryBindInfo& binds :
             std::span(batch.pBufferBinds, batch.bufferBindCount)) {
            Buffer* buffer = driver.find_live(driver.buffers, binds.buffer);
            if (!buffer || !driver.check(buffer->sparse, "sparse-resource", "the buffer is not sparse"))
                continue;
            for (const VkSparseMemoryBind& bind : std::span(binds.pBinds, binds.bindCount)) {
                if (!check_sparse_bind(driver, buffer->parts[0].requirements, bind)) continue;
                commands.push_back(
                    {driver.function, {to_id(binds.buffer)}, [=](Execution&) { bind_pages(*buffer, bind); }});
                if (Memory* memory = find_record(driver.memories, bind.memory)) {
                    memory->last_submission = get_last_submission(driver) + 1;
                }
            }
        }
    }
    enqueue_submission(driver, {{std::move(commands)}}, fence);
    return VK_SUCCESS;
}

VkResult wait_idle(Driver& driver) {
    if (const VkResult failure = driver.inject_failure()) return failure;
    run_until(driver, get_last_submission(driver));
    return VK_SUCCESS;
}

VkResult create_fence(Driver& driver, const VkFenceCreateInfo* info, const VkAllocationCallbacks* callbacks,
                      VkFence* handle) {
    if (const VkResult failure = driver.inject_failure()) return failure;
    driver.create_object(driver.fences, handle, callbacks).is_signal_scheduled =
        info->flags & VK_FENCE_CREATE_SIGNALED_BIT;
    return VK_SUCCESS;
}

void destroy_fence(Driver& driver, VkFence handle, const VkAllocationCallbacks* callbacks) {
    driver.destroy_object(
        driver.fences, handle, callbacks,
        {"vkDestroyFence-fence-01120", "vkDestroyFence-fence-01121", "vkDestroyFence-fence-01122"},
        [](const Fence&) {});
}

VkResult reset_fences(Driver& driver, std::uint32_t count, const VkFence* handles) {
    if (const VkResult failure = driver.inject_failure()) return failure;
    for (VkFence handle : std::span(handles, count)) {
        Fence* fence = driver.find_live(driver.fences, handle);
        if (fence && driver.check(!driver.is_pending(fence->last_submission), "vkResetFences-pFences-01123",
                                  "the fence's work has not finished")) {
            fence->is_signal_scheduled = false;
        }
    }
    return VK_SUCCESS;
}

VkResult wait_for_fences(Driver& driver, std::uint32_t count, const VkFence* handles, VkBool32 all,
                         std::uint64_t timeout) {
    if (const VkResult failure = driver.inject_failure()) return failure;
    constexpr std::uint64_t unsignaled = UINT64_MAX;
    std::uint64_t required_submission = all ? 0 : unsignaled;
    for (VkFence handle : std::span(handles, count)) {
        const Fence* fence = driver.find_live(driver.fences, handle);
        const std::uint64_t submission =
            fence && fence->is_signal_scheduled ? fence->last_submission : unsignaled;
        required_submission =
            all ? std::max(required_submission, submission) : std::min(required_submission, submission);
    }
    if (required_submission == unsignaled) {
        driver.check(timeout != UINT64_MAX, "endless-wait", "no submitted work will signal the fence");
    } else if (timeout != 0) {
        run_until(driver, required_submission);
    }
    return driver.is_pending(required_submission) ? VK_TIMEOUT : VK_SUCCESS;
}

VkResult get_fence_status(Driver& driver, VkFence handle) {
    const VkResult result = wait_for_fences(driver, 1, &handle, VK_TRUE, 0);
    return result == VK_TIMEOUT ? VK_NOT_READY : result;
}

void get_queue(Driver& driver, std::uint32_t, std::uint32_t, VkQueue* queue) {
    *queue = reinterpret_cast<VkQueue>(&driver);
}

}  // namespace

void register_queue(Driver& driver) {
    ASHLAR_REGISTER(vkGetDeviceQueue, get_queue);
    ASHLAR_REGISTER(vkQueueSubmit, submit);
    ASHLAR_REGISTER(vkQueueBindSparse, bind_sparse);
    ASHLAR_REGISTER(vkQueueWaitIdle, wait_idle);
    ASHLAR_REGISTER(vkDeviceWaitIdle, wait_idle);
    ASHLAR_REGISTER(vkCreateFence, create_fence);
    ASHLAR_REGISTER(vkDestroyFence, destroy_fence);
    ASHLAR_REGISTER(vkResetFences, reset_fences);
    ASHLAR_REGISTER(vkWaitForFences, wait_for_fences);
    ASHLAR_REGISTER(vkGetFenceStatus, get_fence_status);
}

}  // namespace ashlar::tools::simulated
