#include "device/vulkan_device.hpp"

#include "device/check.hpp"
#include "device/frame_queue.hpp"
#include "support/catch.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <format>
#include <fstream>
#include <optional>

using namespace ashlar::tools;

namespace {

/// A buffer of one word that the host can read.
struct HostVisibleWord {
    explicit HostVisibleWord(const Device& owner) : gpu(owner) {
        const VkBufferCreateInfo info{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                      .size = 4,
                                      .usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT};
        check(gpu.vk.vkCreateBuffer(gpu.device, &info, nullptr, &buffer), "create");
        VkMemoryRequirements requirements{};
        gpu.vk.vkGetBufferMemoryRequirements(gpu.device, buffer, &requirements);
        VkMemoryAllocateInfo request{.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                     .allocationSize = requirements.size};
        while (!(gpu.memory.memoryTypes[request.memoryTypeIndex].propertyFlags &
                 VK_MEMORY_PROPERTY_HOST_COHERENT_BIT)) {
            ++request.memoryTypeIndex;
        }
        check(gpu.vk.vkAllocateMemory(gpu.device, &request, nullptr, &memory), "allocate");
        check(gpu.vk.vkBindBufferMemory(gpu.device, buffer, memory, 0), "bind");
        check(gpu.vk.vkMapMemory(gpu.device, memory, 0, VK_WHOLE_SIZE, 0, &mapped), "map");
    }
    ~HostVisibleWord() {
        gpu.vk.vkDestroyBuffer(gpu.device, buffer, nullptr);
        gpu.vk.vkFreeMemory(gpu.device, memory, nullptr);
    }

    void fill(VkCommandBuffer commands, std::uint32_t word) const {
        gpu.vk.vkCmdFillBuffer(commands, buffer, 0, 4, word);
    }
    void fill_with_barrier(VkCommandBuffer commands, std::uint32_t word) const {
        fill(commands, word);
        const VkMemoryBarrier barrier{
            .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
            .srcAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
            .dstAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT | VK_ACCESS_HOST_READ_BIT};
        gpu.vk.vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT,
                                    VK_PIPELINE_STAGE_TRANSFER_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                                    &barrier, 0, nullptr, 0, nullptr);
    }
    std::uint32_t read_word() const { return *static_cast<const std::uint32_t*>(mapped); }

    const Device& gpu;
    VkBuffer buffer = VK_NULL_HANDLE;
    VkDeviceMemory memory = VK_NULL_HANDLE;
    void* mapped = nullptr;
};

/// While it exists, the loader finds only the driver `library_path`, declared as a portability driver.
class ScopedPortabilityDriver {
public:
    explicit ScopedPortabilityDriver(const std::string& library_path) {
        std::ofstream(manifest_path_) << std::format(
            R"({{"file_format_version": "1.0.1",
                "ICD": {{"library_path": "{}", "api_version": "1.3.0", "is_portability_driver": true}}}})",
            library_path);
        if (const char* value = std::getenv(variable_name)) original_value_ = value;
        setenv(variable_name, manifest_path_.c_str(), 1);
    }
    ~ScopedPortabilityDriver() {
        original_value_ ? setenv(variable_name, original_value_->c_str(), 1) : unsetenv(variable_name);
        unlink(manifest_path_.c_str());
    }

private:
    static constexpr const char* variable_name = "VK_DRIVER_FILES";
    const std::filesystem::path manifest_path_ =
        std::filesystem::temp_directory_path() / std::format("ashlar-portability-{}.json", getpid());
    std::optional<std::string> original_value_;
};

std::string find_lavapipe_library() {
    const VulkanDevice gpu({.select = "lavapipe"});
    Dl_info library{};
    REQUIRE(dladdr(reinterpret_cast<void*>(gpu.vk.vkGetBufferMemoryRequirements), &library) != 0);
    return library.dli_fname;
}

template <class Action>
std::string get_error_message(Action action) {
    try {
        action();
    } catch (const std::runtime_error& error) {
        return error.what();
    }
    return "no failure";
}

}  // namespace

TEST_CASE("A real device opens without validation errors at each API version") {
    const std::uint32_t max_api_version = VK_MAKE_API_VERSION(0, 1, GENERATE(0, 1, 2, 3, 4), 0);
    const VulkanDevice gpu({.max_api_version = max_api_version, .validate = true});
    CHECK(gpu.api_version == std::min({max_api_version, strip_patch_version(gpu.properties.apiVersion),
                                       strip_patch_version(VK_HEADER_VERSION_COMPLETE)}));
    CHECK(gpu.features.dedicated_allocation);
    if (gpu.api_version >= VK_API_VERSION_1_3)
        CHECK((gpu.features.maintenance4 && gpu.features.buffer_device_address));
    CHECK_THAT(gpu.validation_errors(), Catch::Matchers::Equals(std::vector<std::string>{}));
}

TEST_CASE("A portability driver is enumerated, and its device opens") {
    const ScopedPortabilityDriver driver(find_lavapipe_library());
    CHECK(list_vulkan_devices().size() == 1);
    const std::uint32_t max_api_version = GENERATE(VK_API_VERSION_1_0, VK_API_VERSION_1_3);
    const VulkanDevice gpu({.max_api_version = max_api_version, .validate = true});
    CHECK(gpu.name.starts_with("llvmpipe"));
    CHECK_THAT(gpu.validation_errors(), Catch::Matchers::Equals(std::vector<std::string>{}));
}

TEST_CASE("Validation reports two writes with no barrier between them") {
    const VulkanDevice gpu({.validate = true});
    const HostVisibleWord word(gpu);
    FrameQueue frames(gpu);
    word.fill(frames.begin(), 1);
    REQUIRE(gpu.validation_errors().empty());
    word.fill(frames.begin(), 2);
    REQUIRE(gpu.validation_errors().size() == 1);
    CHECK(gpu.validation_errors()[0].starts_with("SYNC-HAZARD-WRITE-AFTER-WRITE"));
}

TEST_CASE("A frame queue executes submitted commands and not discarded ones") {
    const VulkanDevice gpu({.validate = true});
    const HostVisibleWord word(gpu);
    {
        FrameQueue frames(gpu, 3);
        for (std::uint32_t frame = 1; frame <= 7; ++frame) {
            word.fill_with_barrier(frames.begin(), frame);
            CHECK(frames.get_recording_frame() == frame);
            CHECK(frames.get_completed_frame() == (frame > 3 ? frame - 3 : 0));
            frames.submit();
        }
        word.fill_with_barrier(frames.begin(), 99);
        frames.discard();
        CHECK(frames.get_recording_frame() == 8);
        frames.submit();
        frames.wait_idle();
        CHECK(frames.get_completed_frame() == 8);
        CHECK(word.read_word() == 7);

        word.fill_with_barrier(frames.begin(), 10);
        frames.submit();
    }
    CHECK(word.read_word() == 10);
    CHECK_THAT(gpu.validation_errors(), Catch::Matchers::Equals(std::vector<std::string>{}));
}

TEST_CASE("Devices are selected by type, index or name") {
    std::vector<VkPhysicalDeviceProperties> devices;
    const auto add_device_and_select = [&](VkPhysicalDeviceType type, std::string_view name) {
        devices.push_back({.deviceType = type});
        name.copy(devices.back().deviceName, name.size());
        return select_device(devices, "");
    };
    CHECK(add_device_and_select(VK_PHYSICAL_DEVICE_TYPE_CPU, "llvmpipe (LLVM 15)") == 0);
    CHECK(add_device_and_select(VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU, "Intel UHD") == 1);
    CHECK(add_device_and_select(VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU, "GeForce RTX 4060") == 2);
    CHECK(select_device(devices, "1") == 1);
    CHECK(select_device(devices, "4060") == 2);
    CHECK(select_device(devices, "intel") == 1);
    CHECK(select_device(devices, "Lavapipe") == 0);
    CHECK(get_error_message([&] { select_device(devices, "5"); }).ends_with("2: GeForce RTX 4060"));

    const std::string first = list_vulkan_devices().at(0).deviceName;
    CHECK(VulkanDevice({.select = "0"}).name == first);
}

TEST_CASE("check reports the operation and the VkResult") {
    CHECK(get_error_message([] { check(VK_ERROR_DEVICE_LOST, "vkQueueSubmit"); }) ==
          "vkQueueSubmit: ErrorDeviceLost (VkResult -4)");
}
