// A VmaAllocator on a device. Compiles with VMA's header and with Ashlar's.
#pragma once

#include "assertions.hpp"
#include "create_info.hpp"
#include "device/check.hpp"
#include "device/frame_queue.hpp"
#include "device/vulkan_device.hpp"
#include "support/allocator_fixture.hpp"

#include <cstring>
#include <memory>

namespace ashlar::test {

inline void unwrap_result(VkResult result, const char* file = __builtin_FILE(), int line = __builtin_LINE()) {
    if (result != VK_SUCCESS) tools::check(result, std::format("{}:{}", file, line));
}

inline constexpr VmaAllocationCreateFlags host_sequential_write =
    VMA_ALLOCATION_CREATE_HOST_ACCESS_SEQUENTIAL_WRITE_BIT;
inline constexpr VmaAllocationCreateFlags host_random_access = VMA_ALLOCATION_CREATE_HOST_ACCESS_RANDOM_BIT;
inline constexpr VmaAllocationCreateFlags persistently_mapped = VMA_ALLOCATION_CREATE_MAPPED_BIT;
inline constexpr VmaAllocationCreateFlags dedicated = VMA_ALLOCATION_CREATE_DEDICATED_MEMORY_BIT;
inline constexpr VmaAllocationCreateInfo gpu_only_request{.usage = VMA_MEMORY_USAGE_GPU_ONLY};
inline constexpr VmaAllocationCreateInfo cpu_only_request{.usage = VMA_MEMORY_USAGE_CPU_ONLY};
inline constexpr VmaAllocationCreateInfo readback_request{.flags = host_random_access,
                                                          .usage = VMA_MEMORY_USAGE_AUTO};

/// Runs the test case three times: on a real driver under validation, on a simulated discrete GPU, and on a
/// simulated mobile GPU whose cached memory is not coherent.
inline std::unique_ptr<tools::Device> generate_device() {
#ifdef ASHLAR_SIMULATED_ONLY
    const std::string name = GENERATE("nvidia-gtx-1660-small-bar", "arm-mali-g68");
#else
    const std::string name = GENERATE("", "nvidia-gtx-1660-small-bar", "arm-mali-g68");
#endif
    UNSCOPED_INFO("on " << (name.empty() ? "the real driver" : name));
    if (name.empty())
        return std::make_unique<tools::VulkanDevice>(tools::VulkanDeviceOptions{.validate = true});
    return std::make_unique<tools::SimulatedDevice>(load_layout(name));
}

inline std::unique_ptr<tools::Device> create_simulated_device(
    const std::string& name = "nvidia-gtx-1660-small-bar", const tools::SimulatedOptions& options = {}) {
    return std::make_unique<tools::SimulatedDevice>(load_layout(name), options);
}

/// An allocation, with an optional buffer or image.
struct TestResource {
    VkBuffer buffer = VK_NULL_HANDLE;
    VkImage image = VK_NULL_HANDLE;
    VmaAllocation allocation = nullptr;
    VmaAllocationInfo info{};
};

/// The destructor frees the tracked resources, and checks that there is no failed assertion, validation error
/// or leak.
class VmaFixture {
public:
    using ConfigureOptions = std::function<void(VmaAllocatorCreateInfo&)>;
    using Create = std::function<VkResult(const VmaAllocatorCreateInfo*, VmaAllocator*)>;

    explicit VmaFixture(std::unique_ptr<tools::Device> opened_device = create_simulated_device(),
                        const ConfigureOptions& configure = {}, const Create& create = vmaCreateAllocator)
        : device(std::move(opened_device)) {
        const VmaVulkanFunctions functions = get_loader_functions(*device);
        VmaAllocatorCreateInfo info = make_allocator_create_info(*device, functions);
        if (configure) configure(info);
        unwrap_result(create(&info, &allocator));
    }
    explicit VmaFixture(const ConfigureOptions& configure)
        : VmaFixture(create_simulated_device(), configure) {}

    ~VmaFixture() {  // NOLINT(bugprone-exception-escape): CHECK records a failure, and doesn't throw
        destroy_resources();
        for (VmaPool pool : pools_) vmaDestroyPool(allocator, pool);
        vmaDestroyAllocator(allocator);
        CHECK_THAT(take_failed_assertion(), Catch::Matchers::Equals(""));
        CHECK_THAT(device->validation_errors(), Catch::Matchers::Equals(std::vector<std::string>{}));
        if (dynamic_cast<tools::SimulatedDevice*>(device.get()))
            CHECK(get_simulated_device().live() == tools::LiveObjects{});
    }

    operator VmaAllocator() const { return allocator; }
    tools::SimulatedDevice& get_simulated_device() const {
        return dynamic_cast<tools::SimulatedDevice&>(*device);
    }

    TestResource track(const TestResource& resource) { return resources_.emplace_back(resource); }
    /// Stops tracking a resource, so that the destructor does not free it.
    void untrack(VmaAllocation allocation) {
        std::erase_if(resources_,
                      [&](const TestResource& tracked) { return tracked.allocation == allocation; });
    }
    void destroy(TestResource resource) {
        untrack(resource.allocation);
        if (resource.image) return vmaDestroyImage(allocator, resource.image, resource.allocation);
        if (resource.buffer) return vmaDestroyBuffer(allocator, resource.buffer, resource.allocation);
        vmaFreeMemory(allocator, resource.allocation);
    }
    void destroy_resources() {
        while (!resources_.empty()) destroy(resources_.back());
    }

    TestResource create_buffer(VkDeviceSize size, const VmaAllocationCreateInfo& request = gpu_only_request,
                               VkBufferUsageFlags usage = 0) {
        const VkBufferCreateInfo info = make_buffer_info(size, usage);
        TestResource resource;
        unwrap_result(vmaCreateBuffer(allocator, &info, &request, &resource.buffer, &resource.allocation,
                                      &resource.info));
        return track(resource);
    }
    TestResource create_image(const VkImageCreateInfo& info,
                              const VmaAllocationCreateInfo& request = gpu_only_request) {
        TestResource resource;
        unwrap_result(vmaCreateImage(allocator, &info, &request, &resource.image, &resource.allocation,
                                     &resource.info));
        return track(resource);
    }
    TestResource allocate_memory(VkDeviceSize size,
                                 const VmaAllocationCreateInfo& request = gpu_only_request) {
        unwrap_result(try_allocate_memory(size, request));
        return resources_.back();
    }
    VkResult try_allocate_memory(VkDeviceSize size, const VmaAllocationCreateInfo& request) {
        const VkMemoryRequirements requirements = make_requirements(size);
        TestResource resource;
        const VkResult result =
            vmaAllocateMemory(allocator, &requirements, &request, &resource.allocation, &resource.info);
        if (result == VK_SUCCESS) track(resource);
        return result;
    }
    /// Creates a pool of the memory type that `request` selects.
    VmaPool create_pool(VmaPoolCreateInfo info, const VmaAllocationCreateInfo& request = cpu_only_request) {
        unwrap_result(vmaFindMemoryTypeIndex(allocator, UINT32_MAX, &request, &info.memoryTypeIndex));
        VmaPool pool = nullptr;
        unwrap_result(vmaCreatePool(allocator, &info, &pool));
        return pools_.emplace_back(pool);
    }

    /// Raw memory is padded to bufferImageGranularity. These flags prevent that if it exceeds `alignment`.
    VmaPoolCreateFlags get_unpadded_pool_flags(VkDeviceSize alignment) const {
        const bool is_padded = device->properties.limits.bufferImageGranularity > alignment;
        return is_padded ? VmaPoolCreateFlags{VMA_POOL_CREATE_IGNORE_BUFFER_IMAGE_GRANULARITY_BIT} : 0;
    }

    VmaAllocationInfo2 get_info2(const TestResource& resource) const {
        VmaAllocationInfo2 info{};
        vmaGetAllocationInfo2(allocator, resource.allocation, &info);
        return info;
    }
    VmaAllocationInfo get_info(VmaAllocation allocation) const {
        VmaAllocationInfo info{};
        vmaGetAllocationInfo(allocator, allocation, &info);
        return info;
    }
    bool has_memory_flags(const TestResource& resource, VkMemoryPropertyFlags expected_flags) const {
        VkMemoryPropertyFlags flags = 0;
        vmaGetAllocationMemoryProperties(allocator, resource.allocation, &flags);
        return (flags & expected_flags) == expected_flags;
    }
    VmaDetailedStatistics get_total_statistics() const {
        VmaTotalStatistics totals{};
        vmaCalculateStatistics(allocator, &totals);
        return totals.total;
    }
    VmaStatistics get_pool_statistics(VmaPool pool) const {
        VmaStatistics statistics{};
        vmaGetPoolStatistics(allocator, pool, &statistics);
        return statistics;
    }
    VmaBudget get_budget(std::uint32_t heap) const {
        VmaBudget budgets[VK_MAX_MEMORY_HEAPS]{};
        vmaGetHeapBudgets(allocator, budgets);
        return budgets[heap];
    }

    const std::unique_ptr<tools::Device> device;
    VmaAllocator allocator = nullptr;

private:
    std::vector<TestResource> resources_;
    std::vector<VmaPool> pools_;
};

}  // namespace ashlar::test
