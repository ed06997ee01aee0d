// The state of one simulated driver, and the helpers that its entry points share.
#pragma once

#include "layout/layout.hpp"
#include "simulated/objects.hpp"

#include <array>
#include <deque>
#include <format>
#include <mutex>
#include <span>
#include <unordered_map>

namespace ashlar::tools::simulated {

template <class Record>
using Table = std::unordered_map<Id, Record>;

/// The record of a live object, or null.
template <class Record, class Handle>
Record* find_record(Table<Record>& table, Handle handle) {
    const auto found = table.find(to_id(handle));
    return found == table.end() ? nullptr : &found->second;
}

/// The structure of that type in `head`'s pNext chain, or null.
template <class Structure, class Head>
Structure* find_in_chain(const Head& head, VkStructureType type) {
    for (const void* link = head.pNext; link;) {
        VkBaseInStructure base;
        std::copy_n(static_cast<const char*>(link), sizeof base, reinterpret_cast<char*>(&base));
        if (base.sType == type) return static_cast<Structure*>(const_cast<void*>(link));
        link = base.pNext;
    }
    return nullptr;
}

/// The VUIDs that apply to the destruction of one object type.
struct DestroyRules {
    const char* in_use;
    const char* other_callbacks;
    const char* unexpected_callbacks;
};

/// The instance, physical device, device and queue handles all point to this. Entry points hold `mutex`.
class Driver {
public:
    struct Function {
        PFN_vkVoidFunction address;
        bool device_level;
    };

    struct CallCount {
        const char* function = "";
        std::uint64_t count = 0;
    };

    Driver(DeviceLayout device_layout, const SimulatedOptions& device_options);

    bool supports_version(std::uint32_t version) const { return options.api_version >= version; }
    bool is_pending(std::uint64_t submission) const { return submission > finished_submission_count; }

    /// Returns `condition`, and reports a validation error if it is false. `rule` is a VUID without its
    /// prefix, or a lower-case name where the specification has no VUID.
    template <class... Args>
    bool check(bool condition, const char* rule, std::format_string<const Args&...> cause,
               const Args&... args) {
        if (!condition) report_error(rule, std::format(cause, args...));
        return condition;
    }

    /// The record of a live object. Otherwise reports invalid-handle and returns null.
    template <class Record, class Handle>
    Record* find_live(Table<Record>& table, Handle handle) {
        Record* record = find_record(table, handle);
        check(record != nullptr, "invalid-handle", "{:#x} is not a live object of this type", to_id(handle));
        return record;
    }

    template <class Record, class Handle, class... Args>
    Record& create_object(Table<Record>& table, Handle* handle, const VkAllocationCallbacks* callbacks,
                          Args&&... args) {
        const Id id = generate_id();
        *handle = std::bit_cast<Handle>(id);
        Record& record = table.try_emplace(id, std::forward<Args>(args)...).first->second;
        record.callbacks = get_callback_identity(callbacks);
        return record;
    }

    /// Validates the destruction, calls `release` with the record and erases it. A null handle is ignored.
    template <class Record, class Handle, class Release>
    void destroy_object(Table<Record>& table, Handle handle, const VkAllocationCallbacks* callbacks,
                        const DestroyRules& rules, Release release) {
        Record* record = handle == VK_NULL_HANDLE ? nullptr : find_live(table, handle);
        if (!record) return;
        check_destruction(*record, callbacks, rules);
        release(*record);
        table.erase(to_id(handle));
    }

    Resource* find_resource(Id id);
    Object* find_nameable_object(Id id);
    void set_committed(Memory& memory, VkDeviceSize bytes);

    /// Releases `mutex` while `action` runs, which invalidates all pointers to records.
    template <class Action>
    void run_unlocked(const Action& action) {
        const char* const running = function;
        mutex.unlock();
        action();
        mutex.lock();
        function = running;
    }
    /// Runs the `during_call` hook, unlocked.
    void run_call_hook(DriverCall call);
    /// Runs the hook, then returns the failure to inject into this call, or VK_SUCCESS.
    VkResult inject_failure(DriverCall call = {});

    const DeviceLayout layout;
    const VkPhysicalDeviceMemoryProperties memory_properties;
    const std::uint32_t linear_types = layout.get_linear_types();
    const SimulatedOptions options;
    const EnabledFeatures& features = options.features;
    std::unordered_map<std::string, Function> functions;

    std::recursive_mutex mutex;  // Recursive, so that a hook may query the device.
    const char* function = "";   ///< The name of the current entry point.
    std::vector<std::string> validation_errors;
    std::vector<CallCount> call_counts;  ///< By `get_entry_point_index`.

    Table<Memory> memories;
    Table<Buffer> buffers;
    Table<Image> images;
    Table<CommandPool> command_pools;
    Table<Fence> fences;
    std::deque<CommandBuffer> command_buffers;  ///< Never erased: handles point to the elements.
    std::deque<CommandBuffer*> freed_command_buffers;
    std::deque<Submission> queue;
    std::uint64_t finished_submission_count = 0;

    std::array<VkDeviceSize, VK_MAX_MEMORY_HEAPS> committed{};
    std::size_t mapping_count = 0;
    std::uint64_t overlap_count = 0;
    std::uint64_t scramble_count = 0;
    VkDeviceAddress next_address = 4 * gib;
    double driver_microseconds = 0;

    RequirementsHook requirements_hook;
    BudgetHook budget_hook;
    CallHook call_hook;
    CallPredicate failure_predicate;
    VkResult predicate_result = VK_SUCCESS;
    std::uint64_t fallible_call_count = 0;
    std::string failing_function;           ///< Empty if every fallible call counts.
    std::uint64_t calls_until_failure = 0;  ///< 0 if no failure is scheduled.
    VkResult failing_call_result = VK_SUCCESS;
    std::uint64_t injected_failure_count = 0;

private:
    static Id generate_id();
    static std::pair<PFN_vkFreeFunction, void*> get_callback_identity(const VkAllocationCallbacks* callbacks);
    void report_error(std::string_view rule, const std::string& cause);
    void check_destruction(const Object& object, const VkAllocationCallbacks* callbacks,
                           const DestroyRules& rules);
};

template <class Structure>
std::vector<VkDeviceMemory> get_memory_handles(std::span<const Structure> structures) {
    std::vector<VkDeviceMemory> handles;
    handles.reserve(structures.size());
    for (const Structure& structure : structures) handles.push_back(structure.memory);
    return handles;
}

/// Marks memory objects as in use by the current call, and reports concurrent calls that need external
/// synchronization.
class MemoryAccessGuard {
public:
    enum class Access { shared, exclusive };

    MemoryAccessGuard(Driver& driver, std::vector<VkDeviceMemory> handles, Access access);
    MemoryAccessGuard(const MemoryAccessGuard&) = delete;
    MemoryAccessGuard& operator=(const MemoryAccessGuard&) = delete;
    ~MemoryAccessGuard();

    DriverCall description;  ///< Of the first object.

private:
    Driver& driver_;
    std::vector<VkDeviceMemory> handles_;
    bool exclusive_;
};

}  // namespace ashlar::tools::simulated
