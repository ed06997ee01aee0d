#pragma once

#include "support/allocator_fixture.hpp"
#include "vulkan_backend/profiling/drop_in_allocator.hpp"

#include <nlohmann/json.hpp>

#include <source_location>

namespace ashlar::test {

inline void enable_origins(AllocatorOptions& options) { options.record_origins = true; }

/// As "file.cpp:12", for the line before the call.
inline std::string format_previous_line(std::source_location call = std::source_location::current()) {
    return std::format("{}:{}", call.file_name(), call.line() - 1);
}

/// The objects of the allocations in a dump.
inline std::vector<nlohmann::json> list_dumped_allocations(const Allocator& allocator) {
    const auto dump = nlohmann::json::parse(unwrap_result(json_dump(allocator)).get());
    std::vector<nlohmann::json> allocations;
    for (const nlohmann::json& pool : dump.at("DefaultPools")) {
        for (const nlohmann::json& block : pool.at("Blocks")) {
            for (const nlohmann::json& range : block.at("Suballocations")) {
                if (range.at("Type") != "FREE") allocations.push_back(range);
            }
        }
        for (const nlohmann::json& dedicated : pool.at("DedicatedAllocations"))
            allocations.push_back(dedicated);
    }
    return allocations;
}

/// A VmaAllocator on a simulated device.
struct DropInFixture {
    explicit DropInFixture(const AllocatorFixture::ConfigureOptions& configure = [](AllocatorOptions&) {})
        : allocator(create_drop_in_allocator(device, configure)) {
        REQUIRE(allocator);
    }
    DropInFixture(const DropInFixture&) = delete;
    DropInFixture& operator=(const DropInFixture&) = delete;
    ~DropInFixture() { vmaDestroyAllocator(allocator); }

    VmaAllocation allocate_memory(std::uint64_t size) const {
        const VkMemoryRequirements requirements = make_requirements(size);
        const VmaAllocationCreateInfo info{.requiredFlags = device_local};
        VmaAllocation allocation = nullptr;
        REQUIRE(vmaAllocateMemory(allocator, &requirements, &info, &allocation, nullptr) == VK_SUCCESS);
        return allocation;
    }

    tools::SimulatedDevice device{SmallBar::load_layout()};
    VmaAllocator allocator;
};

}  // namespace ashlar::test
