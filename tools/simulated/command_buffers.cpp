// Command pools, and the life cycle of command buffers.
#include "simulated/entry_points.hpp"

namespace ashlar::tools::simulated {
namespace {

using State = CommandBuffer::State;

/// Clears the recorded commands. Reports `rule` if the command buffer is pending.
void clear_commands(CommandBuffer& commands, State state, const char* rule) {
    Driver& driver = commands.driver;
    driver.check(!driver.is_pending(commands.last_submission), rule,
                 "the command buffer's work has not finished");
    commands.commands.clear();
    commands.last_submission = 0;
    commands.state = state;
    if (state == State::freed) driver.freed_command_buffers.push_back(&commands);
}

bool check_allocated(CommandBuffer& commands) {
    return commands.driver.check(commands.state != State::freed, "invalid-handle",
                                 "the command buffer was freed");
}

void check_resettable(CommandBuffer& commands, const char* rule) {
    const CommandPool& pool = *find_record(commands.driver.command_pools, commands.pool);
    commands.driver.check(pool.flags & VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT, rule,
                          "the command pool lacks RESET_COMMAND_BUFFER_BIT");
}

VkResult create_command_pool(Driver& driver, const VkCommandPoolCreateInfo* info,
                             const VkAllocationCallbacks* callbacks, VkCommandPool* handle) {
    if (const VkResult failure = driver.inject_failure()) return failure;
    CommandPool& pool = driver.create_object(driver.command_pools, handle, callbacks);
    pool.flags = info->flags;
    pool.queue_family = info->queueFamilyIndex;
    return VK_SUCCESS;
}

void destroy_command_pool(Driver& driver, VkCommandPool handle, const VkAllocationCallbacks* callbacks) {
    const DestroyRules rules{"vkDestroyCommandPool-commandPool-00041",
                             "vkDestroyCommandPool-commandPool-00042",
                             "vkDestroyCommandPool-commandPool-00043"};
    driver.destroy_object(driver.command_pools, handle, callbacks, rules, [&](const CommandPool& pool) {
        for (CommandBuffer* commands : pool.buffers) clear_commands(*commands, State::freed, rules.in_use);
    });
}

VkResult reset_command_pool(Driver& driver, VkCommandPool handle, VkCommandPoolResetFlags) {
    if (const VkResult failure = driver.inject_failure()) return failure;
    const CommandPool* pool = driver.find_live(driver.command_pools, handle);
    if (!pool) return VK_ERROR_UNKNOWN;
    for (CommandBuffer* commands : pool->buffers) {
        clear_commands(*commands, State::initial, "vkResetCommandPool-commandPool-00040");
    }
    return VK_SUCCESS;
}

VkResult allocate_command_buffers(Driver& driver, const VkCommandBufferAllocateInfo* info,
                                  VkCommandBuffer* out) {
    std::fill_n(out, info->commandBufferCount, nullptr);
    if (const VkResult failure = driver.inject_failure()) return failure;
    CommandPool* pool = driver.find_live(driver.command_pools, info->commandPool);
    if (!pool) return VK_ERROR_UNKNOWN;
    for (VkCommandBuffer& handle : std::span(out, info->commandBufferCount)) {
        if (driver.freed_command_buffers.empty()) {
            driver.freed_command_buffers.push_back(
                &driver.command_buffers.emplace_back(CommandBuffer{driver}));
        }
        CommandBuffer* commands = driver.freed_command_buffers.front();
        driver.freed_command_buffers.pop_front();
        commands->state = State::initial;
        commands->pool = info->commandPool;
        pool->buffers.insert(commands);
        handle = reinterpret_cast<VkCommandBuffer>(commands);
    }
    return VK_SUCCESS;
}

void free_command_buffers(Driver& driver, VkCommandPool pool_handle, std::uint32_t count,
                          const VkCommandBuffer* handles) {
    CommandPool* pool = driver.find_live(driver.command_pools, pool_handle);
    for (VkCommandBuffer handle : std::span(handles, count)) {
        if (pool && handle &&
            driver.check(pool->buffers.erase(&from_handle(handle)), "invalid-handle",
                         "the command buffer is not from commandPool")) {
            clear_commands(from_handle(handle), State::freed, "vkFreeCommandBuffers-pCommandBuffers-00047");
        }
    }
}

VkResult begin_command_buffer(CommandBuffer& commands, const VkCommandBufferBeginInfo* info) {
    if (const VkResult failure = commands.driver.inject_failure()) return failure;
    if (!check_allocated(commands)) return VK_ERROR_UNKNOWN;
    const char* const state_rule = "vkBeginCommandBuffer-commandBuffer-00049";
    commands.driver.check(commands.state != State::recording, state_rule,
                          "the command buffer is already recording");
    if (commands.state != State::initial)
        check_resettable(commands, "vkBeginCommandBuffer-commandBuffer-00050");
    clear_commands(commands, State::recording, state_rule);
    commands.usage = info->flags;
    return VK_SUCCESS;
}

VkResult end_command_buffer(CommandBuffer& commands) {
    const VkResult failure = commands.driver.inject_failure();
    if (!commands.driver.check(commands.state == State::recording, "vkEndCommandBuffer-commandBuffer-00059",
                               "the command buffer is not recording")) {
        return VK_ERROR_UNKNOWN;
    }
    commands.state = failure ? State::invalid : State::executable;
    return failure;
}

VkResult reset_command_buffer(CommandBuffer& commands, VkCommandBufferResetFlags) {
    if (const VkResult failure = commands.driver.inject_failure()) return failure;
    if (!check_allocated(commands)) return VK_ERROR_UNKNOWN;
    check_resettable(commands, "vkResetCommandBuffer-commandBuffer-00046");
    clear_commands(commands, State::initial, "vkResetCommandBuffer-commandBuffer-00045");
    return VK_SUCCESS;
}

}  // namespace

void register_command_buffers(Driver& driver) {
    ASHLAR_REGISTER(vkCreateCommandPool, create_command_pool);
    ASHLAR_REGISTER(vkDestroyCommandPool, destroy_command_pool);
    ASHLAR_REGISTER(vkResetCommandPool, reset_command_pool);
    ASHLAR_REGISTER(vkAllocateCommandBuffers, allocate_command_buffers);
    ASHLAR_REGISTER(vkFreeCommandBuffers, free_command_buffers);
    ASHLAR_REGISTER(vkBeginCommandBuffer, begin_command_buffer);
    ASHLAR_REGISTER(vkEndCommandBuffer, end_command_buffer);
    ASHLAR_REGISTER(vkResetCommandBuffer, reset_command_buffer);
}

}  // namespace ashlar::tools::simulated
