#include <ashlar/growable_buffer.hpp>

#include "allocator/core/slow_path.hpp"
#include "allocator/defragmentation/migration.hpp"
#include "vulkan_backend/buffers/shared_buffer.hpp"
#include "vulkan_backend/buffers/successor.hpp"
#include "vulkan_backend/device/barrier_recorder.hpp"
#include "vulkan_backend/resources/resources.hpp"

namespace ashlar {

class GrowableBuffer::State {
public:
    State(detail::Context& context, const GrowableBufferOptions& options, SourceLocation call_site)
        : binds(context.get_host()),
          context_(context),
          options_(options),
          initial_origin_(detail::resolve_origin(call_site)),
          pages_(context.get_host()),
          barriers_(context.driver, context.get_host()) {
        options_.tag.state = detail::resolve_tag(context, options.tag);
    }

    Status initialize();
    Status reserve(VkCommandBuffer commands, std::uint64_t size, OnMoved on_moved);

    /// Of a sparse buffer, the first page, which owns the VkBuffer too.
    Buffer buffer;
    std::uint64_t capacity = 0;
    VkDeviceAddress address = 0;
    HostArray<VkSparseMemoryBind> binds;
    bool is_busy = false;

private:
    bool is_sparse() const { return options_.sparse_capacity != 0; }
    VkBufferCreateInfo make_create_info(std::uint64_t size) const;
    AllocationOptions make_allocation_options() const;
    SourceLocation get_origin() const { return buffer.get_origin() ? *buffer.get_origin() : initial_origin_; }
    void query_address();
    Result<Buffer> create_buffer(std::uint64_t size) const;
    Status grow_by_copy(VkCommandBuffer commands, std::uint64_t size, OnMoved on_moved);
    std::uint64_t compute_preferred_capacity(std::uint64_t size) const;
    Status initialize_sparse();
    Status commit_pages(std::uint64_t size);

    detail::Context& context_;
    GrowableBufferOptions options_;
    const SourceLocation initial_origin_;  // its file is valid only during `initialize`
    VkMemoryRequirements sparse_requirements_{};
    std::uint64_t committed_bytes_ = 0;
    HostArray<Buffer> pages_;  // after the first
    detail::BarrierRecorder barriers_;
};

VkBufferCreateInfo GrowableBuffer::State::make_create_info(std::uint64_t size) const {
    return {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, nullptr, 0, size,
            options_.usage | VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT};
}

AllocationOptions GrowableBuffer::State::make_allocation_options() const {
    AllocationOptions options;
    options.flags = options_.flags;
    options.over_budget = options_.over_budget;
    options.priority = options_.priority;
    options.name = buffer ? buffer.name() : options_.name;
    options.tag = buffer ? TagRef(buffer.get_tag()) : options_.tag;
    options.memory_types = ~context_.exported_types;  // vkBindBufferMemory-memory-02726
    return options;
}

void GrowableBuffer::State::query_address() {
    if ((options_.usage & VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT) != 0) address = *buffer.device_address();
}

Result<Buffer> GrowableBuffer::State::create_buffer(std::uint64_t size) const {
    ASHLAR_TRY(detail::check_create_info(context_.driver, make_create_info(size)));
    const detail::ScopeSuspension suspension(get_origin());
    const auto bound = detail::create_bound(context_, make_create_info(size), make_allocation_options(),
                                            false, detail::ResourceOwner::record);
    ASHLAR_TRY(bound);
    Buffer created(context_, *bound->record);
    bound->record->set_state(detail::AllocationRecord::State::live);
    return created;
}

Status GrowableBuffer::State::initialize() {
    ASHLAR_TRY(check_extent(options_.initial_capacity, 1, "initial_capacity"));
    if (is_sparse()) {
        ASHLAR_TRY(initialize_sparse());
    } else {
        ASHLAR_REQUIRE_FUNCTION(context_.driver.vk, vkCmdPipelineBarrier);
        ASHLAR_REQUIRE_FUNCTION(context_.driver.vk, vkCmdCopyBuffer);
        Result<Buffer> created = create_buffer(options_.initial_capacity);
        ASHLAR_TRY(created);
        buffer = std::move(*created);
        capacity = options_.initial_capacity;
    }
    query_address();
    return {};
}

std::uint64_t GrowableBuffer::State::compute_preferred_capacity(std::uint64_t size) const {
    // A sparse buffer grows geometrically only to keep the count of its memory objects logarithmic.
    const std::uint64_t geometric_size = is_sparse()
                                             ? (std::min)(capacity + capacity / 8, options_.sparse_capacity)
                                             : (std::min)(2 * capacity, context_.driver.max_buffer_size);
    // Spare capacity must not make the buffer spill, so near the budget it takes half of the remaining bytes.
    const std::uint32_t heap = context_.core.settings.types.heap(buffer.record()->block->type);
    const std::uint64_t max_size =
        committed_bytes_ + saturating_sub(context_.core.get_budget(heap).budget,
                                          detail::MigrationAllocator(context_.core).get_used_bytes(heap));
    return size <= max_size && max_size < geometric_size ? size + (max_size - size) / 2 : geometric_size;
}

Status GrowableBuffer::State::reserve(VkCommandBuffer commands, std::uint64_t size, OnMoved on_moved) {
    if (size <= capacity) return {};
    if (is_sparse() && size > options_.sparse_capacity)
        return detail::make_failure(Error::out_of_range, "size is {}, and sparse_capacity is {}", size,
                                    options_.sparse_capacity);
    const auto grow = [&](std::uint64_t new_capacity) {
        return is_sparse() ? commit_pages(new_capacity) : grow_by_copy(commands, new_capacity, on_moved);
    };
    if (const std::uint64_t preferred_size = compute_preferred_capacity(size); preferred_size > size) {
        if (const Status status = grow(preferred_size); !detail::SlowPath::is_retryable(status.get_failure()))
            return status;
    }
    return grow(size);
}

Status GrowableBuffer::State::grow_by_copy(VkCommandBuffer commands, std::uint64_t size, OnMoved on_moved) {
    if (!commands) return detail::make_failure(Error::missing_handle, "commands");
    // Without `advance`, no epoch completes and the old buffer would never be destroyed.
    if (!context_.epochs.is_running()) return Error::clock_stopped;
    Result<Buffer> created = create_buffer(size);
    ASHLAR_TRY(created);

    const VkBufferCopy region{0, 0, std::exchange(capacity, size)};
    VkBuffer old_handle = buffer.handle();
    barriers_.record_before_copies(commands);
    context_.driver.vk.vkCmdCopyBuffer(commands, old_handle, created->handle(), 1, &region);
    barriers_.record_after_copies(commands, false);

    detail::AllocationRecord& old_record = *buffer.release().record;
    buffer = std::move(*created);
    // The copy uses the new buffer, also if its owner drops it with `Destruction::immediate`.
    detail::set_successor(context_, old_record, *buffer.record());
    static_cast<void>(detail::drop_record(context_, old_record, true));
    query_address();
    on_moved({buffer, old_handle});
    return {};
}

Status GrowableBuffer::State::initialize_sparse() {
    const detail::Driver& driver = context_.driver;
    if (!driver.features.sparse_residency_buffer)
        return detail::make_feature_failure("sparse_residency_buffer", "sparse_capacity");
    ASHLAR_TRY(check_extent(options_.sparse_page_size, 1, "sparse_page_size"));
    if (options_.initial_capacity > options_.sparse_capacity)
        return detail::make_failure(Error::out_of_range, "initial_capacity is {}, and sparse_capacity is {}",
                                    options_.initial_capacity, options_.sparse_capacity);
    VkBufferCreateInfo info = make_create_info(options_.sparse_capacity);
    ASHLAR_TRY(detail::check_create_info(driver, info));
    info.flags = VK_BUFFER_CREATE_SPARSE_BINDING_BIT | VK_BUFFER_CREATE_SPARSE_RESIDENCY_BIT;
    const Result<VkBuffer> handle = driver.create(info);
    ASHLAR_TRY(handle);
    sparse_requirements_ = driver.get_buffer_requirements(*handle).memory;
    options_.sparse_page_size = align_up(options_.sparse_page_size, sparse_requirements_.alignment);
    if (const Status committed = commit_pages(options_.initial_capacity); !committed) {
        driver.destroy(ResourceKind::buffer, detail::wrap_buffer(*handle));
        return committed;
    }

    // Transfers address a buffer by block and offset. That is unique, since each page is dedicated.
    detail::AllocationRecord& record = *buffer.record();
    {
        const auto lock = context_.core.lock_record(record);
        record.initialize_resource_fields(detail::wrap_buffer(*handle), info.usage, info.size, false);
    }
    if (record.name) driver.set_debug_name(record, record.name);
    return {};
}

/// Commits memory up to `size`, in as few memory objects as the device allows: all of it, or none.
Status GrowableBuffer::State::commit_pages(std::uint64_t size) {
    const std::uint64_t end =
        (std::min)(detail::round_up(size, options_.sparse_page_size), sparse_requirements_.size);
    const std::uint64_t max_size =
        align_down(context_.core.settings.max_allocation_size, sparse_requirements_.alignment);
    const detail::ScopeSuspension suspension(get_origin());
    AllocationOptions options = make_allocation_options();
    options.dedicated = Dedicated::always;

    const auto count = static_cast<std::size_t>((end - committed_bytes_ + max_size - 1) / max_size);
    ASHLAR_TRY(pages_.reserve(pages_.size() + count));
    ASHLAR_TRY(binds.reserve(binds.size() + count));
    const std::size_t first_index = pages_.size();
    detail::Requirements requirements{sparse_requirements_};
    for (std::uint64_t offset = committed_bytes_; offset < end; offset += requirements.memory.size) {
        requirements.memory.size = (std::min)(end - offset, max_size);
        const Result<detail::AllocationRecord*> record = detail::allocate_unbound(
            context_, detail::make_request(options, requirements, ResourceKind::buffer, false));
        if (!record) {
            // The GPU has not used these pages, so their destruction is not deferred.
            for (; pages_.size() != first_index; pages_.pop_back(), binds.pop_back())
                static_cast<void>(detail::drop_record(context_, *pages_.back().release().record, false));
            return record.get_failure();
        }
        pages_.push_reserved({context_, **record});
        (*record)->set_state(detail::AllocationRecord::State::live);
        binds.push_reserved({offset, requirements.memory.size, pages_.back().memory(), 0, 0});
    }

    for (std::size_t index = first_index; index < pages_.size(); ++index) {
        const Buffer& previous = index != 0 ? pages_[index - 1] : buffer;
        if (previous) detail::set_successor(context_, *previous.record(), *pages_[index].record());
    }
    if (!buffer) {
        buffer = std::move(pages_[0]);
        pages_.erase(pages_.begin(), pages_.begin() + 1);
    }
    committed_bytes_ = end;
    capacity = (std::min)(end, options_.sparse_capacity);
    return {};
}

GrowableBuffer::GrowableBuffer() = default;
GrowableBuffer::GrowableBuffer(GrowableBuffer&& other) noexcept = default;
GrowableBuffer& GrowableBuffer::operator=(GrowableBuffer&& other) noexcept = default;
GrowableBuffer::~GrowableBuffer() = default;

Result<GrowableBuffer> GrowableBuffer::create(Allocator& allocator, const GrowableBufferOptions& options,
                                              SourceLocation call_site) {
    detail::Context& context = allocator.context();
    GrowableBuffer growable;
    growable.state_ = make_owned<State>(context.get_host(), context, options, call_site);
    if (!growable.state_) return Error::out_of_host_memory;
    ASHLAR_TRY(growable.state_->initialize());
    return growable;
}

Status GrowableBuffer::reserve(VkCommandBuffer commands, std::uint64_t size, OnMoved on_moved) {
    if (!state_) return Error::not_allocated;
    const detail::ReentryGuard guard(state_->is_busy);
    ASHLAR_TRY(guard.check("GrowableBuffer::reserve"));
    return state_->reserve(commands, size, on_moved);
}

VkSparseBufferMemoryBindInfo GrowableBuffer::get_pending_binds() const {
    if (!state_) return {};
    return {get_handle(), static_cast<std::uint32_t>(state_->binds.size()), state_->binds.data()};
}

void GrowableBuffer::clear_pending_binds() {
    if (state_) state_->binds.clear();
}

VkBuffer GrowableBuffer::get_handle() const { return state_ ? state_->buffer.handle() : VkBuffer{}; }

std::uint64_t GrowableBuffer::get_capacity() const { return state_ ? state_->capacity : 0; }

VkDeviceAddress GrowableBuffer::get_device_address() const { return state_ ? state_->address : 0; }

GrowableBuffer::operator BufferRef() const {
    if (!state_) return Buffer{};
    BufferRef reference(state_->buffer);
    reference.size = state_->capacity;
    reference.is_growable = true;
    return reference;
}

}  // namespace ashlar
