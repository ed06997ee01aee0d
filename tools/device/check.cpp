#include "device/check.hpp"

#include <vulkan/vulkan.hpp>
#include <vulkan/vulkan_to_string.hpp>

#include <format>
#include <stdexcept>

namespace ashlar::tools {

void check(VkResult result, std::string_view operation) {
    if (result == VK_SUCCESS) return;
    throw std::runtime_error(std::format("{}: {} (VkResult {})", operation, vk::to_string(vk::Result(result)),
                                         static_cast<int>(result)));
}

}  // namespace ashlar::tools
