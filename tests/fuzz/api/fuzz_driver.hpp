#pragma once

#include "device/frame_queue.hpp"
#include "fuzz/api/fuzz_environment.hpp"

#include <ashlar/ashlar.hpp>

#include <deque>

namespace ashlar::test {

/// The expected contents of an allocation at `offset`. Empty if unknown.
struct ExpectedBytes {
    std::uint64_t offset = 0;
    std::vector<std::byte> bytes;
};

/// An allocation and its expected state. Exactly one of the first four members is set.
struct TrackedAllocation {
    Buffer buffer;
    Image image;
    Allocation raw;
    VmaAllocation vma = nullptr;
    VkBuffer vma_buffer = VK_NULL_HANDLE;
    VkImage vma_image = VK_NULL_HANDLE;
    // Bound with bind_buffer and bind_image.
    std::vector<VkBuffer> bound_buffers;
    std::vector<VkImage> bound_images;

    AllocationView view;
    VkImageCreateInfo image_info{};
    VkDeviceMemory memory = VK_NULL_HANDLE;
    std::uint64_t offset = 0;
    std::uint64_t alignment = 1;
    bool is_movable = false;
    bool is_persistently_mapped = false;
    bool moves_while_mapped = false;
    bool has_layout = false;
    std::uint32_t map_count = 0;
    std::uint32_t pin_count = 0;

    std::array<ExpectedBytes, 2>
        expected_contents;          // at its two ends; or the first has all of an image's texels
    std::uint64_t busy_until = 0;   // the last frame in which the GPU uses it
    bool awaits_recording = false;  // of an upload or a readback
    bool is_being_read = false;

    Allocation& owner() { return buffer ? buffer : image ? static_cast<Allocation&>(image) : raw; }
    std::size_t count_resources() const {
        return (buffer || image ? 1 : 0) + bound_buffers.size() + bound_images.size();
    }
};

/// A buffer or image alias, which may outlive the `Item` of its parent.
struct TrackedAlias {
    Alias<VkBuffer> buffer;
    Alias<VkImage> image;
    AllocationView parent;
    VkDeviceMemory memory = VK_NULL_HANDLE;
    std::uint64_t parent_offset = 0;
};

/// Makes the valid API calls that its input selects, on one thread, and maintains a model of the expected
/// state. A failed check throws.
///
/// If the environment has re-entry, it owns a nested driver, whose operations run inside allocator callbacks.
class FuzzDriver {
public:
    FuzzDriver(FuzzEnvironment& environment, FuzzInput input, std::uint32_t timeline = 0);
    /// Runs one operation, which may make many calls. If single-threaded, it then checks the whole model.
    void step();
    /// Ends its defragmentation, which may reference other drivers' allocations.
    void stop_defragmentation();
    /// Checks and frees the remaining allocations.
    void finish();

    bool is_exhausted() const { return input_.is_exhausted(); }

    struct Counters {
        std::uint64_t operations = 0;  // each allocation, each free, and each step that is neither
        std::uint64_t failures = 0;
        std::uint64_t moves = 0;
        std::uint64_t migrations = 0;
        std::uint64_t growths = 0;
        std::uint64_t readbacks = 0;
        std::uint64_t aliases = 0;
        std::uint64_t bindings = 0;
        std::uint64_t nested_operations = 0;
    } counters;

private:
    // fuzz_driver.cpp
    bool is_single_threaded() const { return environment_.simulated != nullptr; }
    bool is_nested() const { return is_single_threaded() && timeline_ != 0; }
    /// Each driver has its own family, so that its defragmenter moves only its resources.
    std::uint32_t get_queue_family() const {
        return environment_.device->queue_family + (is_nested() ? 1 : 0);
    }
    void run_operation();
    bool is_idle(const TrackedAllocation& item) const;
    bool check_success(Error error);
    bool check_success(VkResult result);
    TrackedAllocation* choose_item();
    TrackedAllocation* find(const AllocationView& view);
    void add_item(TrackedAllocation item);
    void destroy_item(std::size_t index);
    void destroy_item(TrackedAllocation& item) {
        destroy_item(static_cast<std::size_t>(&item - items_.data()));
    }
    void destroy_one_item();
    void destroy_random_items();
    void submit();
    void end_frame();
    void wait_idle();
    void run_maintenance();
    void check(TrackedAllocation& item);
    void check_model();

    // fuzz_driver_create.cpp
    std::uint64_t choose_size();
    VkBufferCreateInfo choose_buffer(std::uint64_t size);
    VkImageCreateInfo choose_image();
    AllocationOptions choose_options();
    void create_items();
    void create_one();
    void change_pool();

    // fuzz_driver_aliases.cpp
    VkImageCreateInfo choose_small_image();
    bool has_alias(const AllocationView& parent) const;
    void create_alias();
    void destroy_alias();
    void bind_resource();
    void unbind_resource();
    void destroy_bound_resources(TrackedAllocation& item);
    void check_aliases() const;

    // fuzz_driver_reentry.cpp
    void handle_callback(const AllocationView& allocation, const BlockInfo& block);
    void run_as_nested(FunctionRef<void()> action);
    void use_callback_arguments(const AllocationView& allocation, const BlockInfo& block);
    void walk_blocks();

    // fuzz_driver_access.cpp
    ExpectedBytes generate_contents(const TrackedAllocation& item, std::size_t end);
    std::byte* device_bytes(const AllocationView& view) const;
    void write_on_device(TrackedAllocation& item);
    void access_on_host();
    void map_once(TrackedAllocation& item);
    void map_item();
    void pin_item();
    void rename_item();
    void upload_item();
    void upload_to(TrackedAllocation& item);
    void read_back();
    void record_transfers();
    void check_readbacks();

    // fuzz_driver_moves.cpp
    MoveLimits choose_limits();
    std::optional<PoolRef> choose_scope();
    void check_may_move(const TrackedAllocation& item) const;
    void on_moved(TrackedAllocation& item);
    void handle_recorded_move(const Moved& moved);
    void defragment();
    void roll_back();
    void compact();
    void copy_item(TrackedAllocation& item, const AllocationView& destination);

    // fuzz_driver_residency.cpp
    bool create_residency();
    void change_budget();
    void migrate_items();

    // fuzz_driver_growable.cpp
    void grow_buffer();
    void write_growable();

    // fuzz_driver_vma.cpp
    VmaAllocationCreateInfo choose_vma_info();
    void create_with_vma();
    void change_vma_pool();
    void pass_with_vma();
    void stop_vma_passes();

    FuzzEnvironment& environment_;
    Allocator& allocator_;
    FuzzInput input_;
    const std::uint32_t timeline_;
    tools::FrameQueue queue_;
    const bool maps_all_;
    std::vector<TrackedAllocation> items_;
    std::vector<TrackedAlias> aliases_;
    std::array<Pool, 2> pools_;
    VmaPool vma_pool_ = nullptr;
    bool is_evictable_ = false;
    // Requests usually repeat, so that they share blocks. Operations favour the last moved allocation.
    std::uint32_t kind_ = 0;
    AllocationOptions options_{.movable = true};
    VmaAllocationCreateInfo vma_info_{.usage = VMA_MEMORY_USAGE_GPU_ONLY};
    AllocationView last_moved_;

    Uploader uploader_;
    Readback readback_;
    std::deque<std::pair<Ticket, ExpectedBytes>> tickets_;
    std::uint8_t contents_seed_ = 0;
    GrowableBuffer growable_;
    std::vector<std::byte> growable_contents_;  // from offset 0
    bool is_growable_being_read_ = false;

    std::optional<Defragmenter> defragmenter_;
    std::optional<Residency> residency_;
    bool will_roll_back_ = false;
    bool is_last_step_residency_ = false;
    std::optional<Compactor> compactor_;
    std::optional<MoveList> moves_;
    VmaDefragmentationContext vma_passes_ = nullptr;
    VmaDefragmentationPassMoveInfo vma_pass_{};

    std::unique_ptr<FuzzDriver> nested_;
    bool is_nested_busy_ = false;
};

/// Runs a driver in a new environment until `input` is exhausted, or for `max_steps`.
FuzzDriver::Counters run_fuzz_input(FuzzInput input, std::uint64_t max_steps);

}  // namespace ashlar::test
