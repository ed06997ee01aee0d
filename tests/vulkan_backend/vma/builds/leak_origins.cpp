// An engine that has only the single header, and finds its leaks by tag, file and line in VMA's log macro.
#include <cstdio>
#include <string>

static char log_line[400];
static std::string log_text;

#define VMA_ASSERT_LEAK(condition) static_cast<void>(condition)
#define VMA_LEAK_LOG_FORMAT(format, ...)                           \
    std::snprintf(log_line, sizeof log_line, format, __VA_ARGS__); \
    log_text += log_line
#define ASHLAR_VMA_NATIVE_API
#define VMA_IMPLEMENTATION
#include "vk_mem_alloc.h"

#include "program.hpp"

static bool is_logged(const std::string& description, int line) {
    const std::string expected =
        "Leaked: " + description + ", tag meshes, at " __FILE__ ":" + std::to_string(line) + ", frame 17";
    return log_text.find(expected) != std::string::npos;
}

int main() {
    const Gpu gpu;
    const auto info = make_allocator_info<VmaAllocatorCreateInfo>(gpu);
    VmaAllocator allocator = nullptr;
    EXPECT_SUCCESS(ashlar::create_vma_allocator(
        info, [](ashlar::AllocatorOptions& options) { options.record_origins = true; }, allocator));
    vmaSetCurrentFrameIndex(allocator, 17);
    const ashlar::TagScope tag_scope(*ashlar::native_allocator(allocator).create_tag("meshes"));

    auto pool = ashlar::SlicePool::create(ashlar::native_allocator(allocator));
    const int slice_line = __LINE__ + 1;
    const auto slice = pool->allocate(1234);

    const int allocation_line = __LINE__ + 1;
    const ashlar::OriginScope origin_scope;
    const VkMemoryRequirements requirements{100, 4, UINT32_MAX};
    const VmaAllocationCreateInfo request{};
    VmaAllocation allocation = nullptr;
    EXPECT_SUCCESS(vmaAllocateMemory(allocator, &requirements, &request, &allocation, nullptr));

    vmaDestroyAllocator(allocator);
    EXPECT(is_logged("slice of 1234 bytes at offset 0", slice_line));
    EXPECT(is_logged("unnamed", allocation_line));
}
