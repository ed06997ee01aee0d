// What `ashlar run` and the emulation layer exchange, through the files of a temporary directory.
// Both come from one build, so the structures are stored as their bytes.
#pragma once

#include <vulkan/vulkan_core.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

namespace ashlar::tools::emulation {

inline constexpr const char* layer_name = "VK_LAYER_ASHLAR_emulation";
inline constexpr const char* manifest_file_name = "ashlar_emulation.json";
/// The environment variable that names the directory.
inline constexpr const char* directory_variable = "ASHLAR_RUN_DIR";
inline constexpr const char* layout_file_name = "layout.json";
inline constexpr const char* settings_file_name = "settings";
/// Of the file with a process's `ProcessStatistics`. Its name starts with the pid.
inline constexpr std::string_view statistics_extension = ".statistics";

/// From `first_frame` on, each device-local heap's budget is the lower of these two limits.
struct BudgetStep {
    std::uint64_t first_frame = 0;
    std::uint64_t percent = 100;
    std::uint64_t max_bytes = UINT64_MAX;

    bool operator==(const BudgetStep&) const = default;
};

inline constexpr std::size_t max_budget_steps = 256;

struct Settings {
    std::uint64_t failing_allocation = 0;  ///< Counts from 1. 0 fails none.
    std::uint64_t budget_step_count = 0;
    std::array<BudgetStep, max_budget_steps> budget_steps;  ///< By ascending `first_frame`.
};

/// Truncates longer text.
template <std::size_t capacity>
struct FixedString {
    void assign(std::string_view text) {
        characters = {};
        text.copy(characters.data(), capacity);
    }
    std::string_view get_view() const { return {characters.begin(), std::ranges::find(characters, '\0')}; }

    std::array<char, capacity> characters;
};

struct ObjectLabel {
    std::uint64_t id;       ///< Unique in the process. 0 in an unused element.
    FixedString<160> text;  ///< Such as `buffer "vertices"`.
};

inline constexpr std::size_t max_finding_objects = 4;

struct Finding {
    FixedString<64> rule;
    FixedString<256> message;  ///< Of the first occurrence.
    std::array<ObjectLabel, max_finding_objects> objects;
    std::uint64_t count;  ///< Occurrences with this rule and these objects. 0 in an unused element.
};

struct FindingList {
    std::uint64_t count;  ///< Includes the occurrences for which `first_findings` has no capacity.
    std::array<Finding, 20> first_findings;
};

enum Call : std::uint8_t {
    allocate_call,
    free_call,
    map_call,
    unmap_call,
    flush_call,
    invalidate_call,
    create_buffer_call,
    create_image_call,
    bind_buffer_call,
    bind_image_call,
    bind_sparse_call,
};
inline constexpr std::array call_names{"vkAllocateMemory",
                                       "vkFreeMemory",
                                       "vkMapMemory",
                                       "vkUnmapMemory",
                                       "vkFlushMappedMemoryRanges",
                                       "vkInvalidateMappedMemoryRanges",
                                       "vkCreateBuffer",
                                       "vkCreateImage",
                                       "vkBindBufferMemory",
                                       "vkBindImageMemory",
                                       "vkQueueBindSparse"};

/// Why a vkAllocateMemory failed.
enum FailureCause : std::uint8_t {
    heap_full,
    allocation_too_large,
    object_limit,
    injected,
    invalid_request,
    real_driver,
};
inline constexpr std::array failure_cause_names{"heap_full", "allocation_too_large", "object_limit",
                                                "injected",  "invalid_request",      "real_driver"};

struct HeapStatistics {
    std::uint64_t committed_bytes;
    std::uint64_t peak_bytes;
    std::uint64_t over_budget_frame_count;
};

/// The objects that the program has not destroyed, including those of destroyed devices.
struct LiveCounts {
    std::uint64_t memory_object_count;
    std::uint64_t memory_bytes;
    std::uint64_t buffer_count;
    std::uint64_t image_count;
};

/// One process's results. They are in a shared file mapping, which outlasts a crash. All zero at first.
struct ProcessStatistics {
    FixedString<VK_MAX_PHYSICAL_DEVICE_NAME_SIZE> real_device_name;
    FixedString<512> rejection;  ///< Why the real driver can't back the layout, or empty.
    std::uint64_t frame_count;
    std::array<HeapStatistics, VK_MAX_MEMORY_HEAPS> heaps;
    std::uint64_t peak_non_local_bytes;
    std::uint64_t allocated_object_count;
    std::uint64_t peak_object_count;
    std::array<std::uint64_t, call_names.size()> call_counts;
    std::array<std::uint64_t, failure_cause_names.size()> failure_counts;
    LiveCounts live;
    FindingList violations;
    FindingList warnings;
    FindingList leaks;
};

}  // namespace ashlar::tools::emulation
