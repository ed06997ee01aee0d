#include "device_fixture.hpp"

#include <thread>

TEST_CASE("function availability depends on the API version and features") {
    const auto has_function = [](const SimulatedOptions& options, const char* name) {
        return SimulatedDevice(make_test_layout(), options).instance_function<PFN_vkVoidFunction>(name) !=
               nullptr;
    };
    const SimulatedOptions vulkan_1_0{.api_version = VK_API_VERSION_1_0};
    CHECK(has_function({}, "vkBindBufferMemory2"));
    CHECK_FALSE(has_function({}, "vkBindBufferMemory2KHR"));
    CHECK_FALSE(has_function(vulkan_1_0, "vkBindBufferMemory2"));
    CHECK(has_function(vulkan_1_0, "vkBindBufferMemory2KHR"));
    CHECK(has_function(vulkan_1_0, "vkGetPhysicalDeviceMemoryProperties2KHR"));
    CHECK_FALSE(has_function(vulkan_1_0, "vkGetDeviceBufferMemoryRequirementsKHR"));
    CHECK(has_function({.api_version = VK_API_VERSION_1_2}, "vkGetDeviceBufferMemoryRequirementsKHR"));
    CHECK_FALSE(has_function({.api_version = VK_API_VERSION_1_0, .features = {}},
                             "vkGetBufferMemoryRequirements2KHR"));
    CHECK_FALSE(has_function({.features = {}}, "vkSetDebugUtilsObjectNameEXT"));
    CHECK_THROWS_AS(has_function({.buffer_alignment = 48}, ""), std::invalid_argument);
}

TEST_CASE_METHOD(DeviceFixture, "devices don't share objects") {
    DeviceFixture other;
    CHECK_VALIDATION_ERROR("invalid-handle", vk.vkFreeMemory(device, other.allocate(local_type), nullptr));
    CHECK(other.gpu.live().memory == 1);
}

TEST_CASE_METHOD(DeviceFixture,
                 "the budget query reports heap size and usage unless the hook overrides them") {
    VkPhysicalDeviceMemoryBudgetPropertiesEXT budget{
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT};
    VkPhysicalDeviceMemoryProperties2 properties{.pNext = &budget};
    allocate(local_type);
    gpu.override_budget([](std::uint32_t heap, HeapBudget& reported) {
        if (heap == 1) reported = {5, 6};
    });
    gpu.instance_function<PFN_vkGetPhysicalDeviceMemoryProperties2>("vkGetPhysicalDeviceMemoryProperties2")(
        gpu.physical_device, &properties);
    CHECK(std::tuple(budget.heapBudget[0], budget.heapUsage[0], budget.heapBudget[1], budget.heapUsage[1]) ==
          std::tuple(gib, mib, 5U, 6U));
}

TEST_CASE("RenderDoc is reported on request") {
    for (const bool attached : {false, true}) {
        const SimulatedDevice gpu(make_test_layout(), {.report_renderdoc = attached});
        VkPhysicalDeviceToolProperties tool{};
        std::uint32_t count = 1;
        gpu.instance_function<PFN_vkGetPhysicalDeviceToolProperties>("vkGetPhysicalDeviceToolPropertiesEXT")(
            gpu.physical_device, &count, &tool);
        CHECK(std::string(tool.name) == (attached ? "RenderDoc" : ""));
        CHECK(count == attached);
    }
}

TEST_CASE_METHOD(DeviceFixture, "injected failures have no side effects") {
    gpu.fail_nth_call(2);
    VkDeviceMemory memory = allocate(coherent_type);
    CHECK(map(memory) == nullptr);
    CHECK(gpu.live().mappings == 0);
    CHECK(map(memory) != nullptr);

    gpu.fail_when(
        [](const DriverCall& call) {
            return call.function == "vkAllocateMemory" && call.heap == 0U && call.size > kib;
        },
        VK_ERROR_DEVICE_LOST);
    CHECK(try_allocate(memory, local_type, mib) == VK_ERROR_DEVICE_LOST);
    CHECK(try_allocate(memory, local_type, kib) == VK_SUCCESS);
    CHECK(try_allocate(memory, cached_type, mib) == VK_SUCCESS);
    CHECK(gpu.injected_failure_count() == 2);
    CHECK(gpu.call_count("vkAllocateMemory") == 4);
    CHECK(gpu.memory_objects().size() == 3);
}

TEST_CASE_METHOD(DeviceFixture, "the nth call of one function returns the injected VkResult once") {
    gpu.fail_nth_call("vkAllocateMemory", 2, VK_ERROR_VALIDATION_FAILED_EXT);
    VkDeviceMemory memory = allocate(coherent_type);
    CHECK(map(memory) != nullptr);
    CHECK(try_allocate(memory, local_type, kib) == VK_ERROR_VALIDATION_FAILED_EXT);
    CHECK(try_allocate(memory, local_type, kib) == VK_SUCCESS);
    CHECK(gpu.injected_failure_count() == 1);
    CHECK_THROWS_AS(gpu.fail_nth_call("vkAllocate", 1, VK_ERROR_UNKNOWN), std::invalid_argument);
}

TEST_CASE_METHOD(DeviceFixture, "a query or bind of a disjoint image without a plane is a validation error") {
    VkImageCreateInfo info = make_image_info({16, 16, 1});
    info.format = VK_FORMAT_G8_B8R8_2PLANE_420_UNORM;
    info.flags = VK_IMAGE_CREATE_DISJOINT_BIT;
    VkImage handle = VK_NULL_HANDLE;
    REQUIRE(vk.vkCreateImage(device, &info, nullptr, &handle) == VK_SUCCESS);
    const VkImageMemoryRequirementsInfo2 query{.image = handle};
    const VkDeviceImageMemoryRequirements object_free_query{.pCreateInfo = &info};
    VkMemoryRequirements2 result{};
    CHECK_VALIDATION_ERROR("vkGetImageMemoryRequirements-image-01588",
                           vk.vkGetImageMemoryRequirements(device, handle, &result.memoryRequirements));
    CHECK_VALIDATION_ERROR("VkImageMemoryRequirementsInfo2-image-01589",
                           vk.vkGetImageMemoryRequirements2(device, &query, &result));
    CHECK_VALIDATION_ERROR("VkDeviceImageMemoryRequirements-pCreateInfo-06417",
                           vk.vkGetDeviceImageMemoryRequirements(device, &object_free_query, &result));
    CHECK_VALIDATION_ERROR("vkBindImageMemory-image-01608",
                           vk.vkBindImageMemory(device, handle, allocate(local_type), 0));
}

TEST_CASE_METHOD(DeviceFixture, "objects keep their names and their allocation callbacks") {
    VkBuffer named_buffer = create_buffer(64);
    const VkDebugUtilsObjectNameInfoEXT name{.objectType = VK_OBJECT_TYPE_BUFFER,
                                             .objectHandle = std::bit_cast<std::uint64_t>(named_buffer),
                                             .pObjectName = "rock"};
    gpu.instance_function<PFN_vkSetDebugUtilsObjectNameEXT>("vkSetDebugUtilsObjectNameEXT")(device, &name);
    CHECK(gpu.debug_name(named_buffer) == "rock");

    const VkAllocationCallbacks callbacks{.pfnFree = [](void*, void*) {}};
    CHECK_VALIDATION_ERROR("vkDestroyBuffer-buffer-00924",
                           vk.vkDestroyBuffer(device, named_buffer, &callbacks));
    const VkImageCreateInfo info = make_image_info({1, 1, 1});
    VkImage handle = VK_NULL_HANDLE;
    vk.vkCreateImage(device, &info, &callbacks, &handle);
    vk.vkDestroyImage(device, handle, &callbacks);
    vk.vkCreateImage(device, &info, &callbacks, &handle);
    CHECK_VALIDATION_ERROR("vkDestroyImage-image-01001", vk.vkDestroyImage(device, handle, nullptr));
}

TEST_CASE_METHOD(DeviceFixture, "a bind may run concurrently with a bind, but not with a map or unmap",
                 "[threads]") {
    VkDeviceMemory memory = allocate(coherent_type);
    const auto bind = [&] { bind_buffer(create_buffer(64), memory); };
    const auto map_once = [&] { map(memory); };
    const auto run_concurrently = [&](std::string_view outer_name, const auto& outer, const auto& inner) {
        gpu.during_call([&](const DriverCall& call) {
            if (call.function != outer_name) return;
            gpu.during_call({});
            std::thread(inner).join();
        });
        outer();
    };
    run_concurrently("vkBindBufferMemory", bind, bind);
    CHECK_VALIDATION_ERROR("external-synchronization", run_concurrently("vkMapMemory", map_once, bind));
    CHECK_VALIDATION_ERROR("external-synchronization", run_concurrently("vkBindBufferMemory", bind, [&] {
                               vk.vkUnmapMemory(device, memory);
                           }));
}

TEST_CASE_METHOD(DeviceFixture, "threads may share a device", "[threads]") {
    VkDeviceMemory shared = allocate(local_type);
    std::vector<std::thread> threads;
    threads.reserve(8);
    for (VkDeviceSize index = 0; index < 8; ++index) {
        threads.emplace_back([=, this] {
            for (int i = 0; i < 50; ++i) {
                VkDeviceMemory thread_memory = allocate(cached_type);
                *map(thread_memory) = 1;
                flush(thread_memory, 0, 64);
                vk.vkDestroyBuffer(device, bind_buffer(create_buffer(64), shared, index * 64), nullptr);
                vk.vkFreeMemory(device, thread_memory, nullptr);
            }
        });
    }
    for (std::thread& thread : threads) thread.join();
    CHECK(gpu.live() == LiveObjects{.memory = 1});
    CHECK(gpu.overlap_count() == 0);
    CHECK(gpu.call_count("vkBindBufferMemory") == 400);
}
