#include "vulkan_backend/buffers/slice_pool_state.hpp"
#include "vulkan_backend/context/labels.hpp"

namespace ashlar {

void Slice::NodeDeleter::operator()(detail::SliceNode* node) const { node->pool->release_reference(*node); }

VkBuffer Slice::buffer() const { return node_ ? node_->page->handle : VkBuffer{}; }

std::uint64_t Slice::offset() const { return node_ ? node_->offset : 0; }

std::uint64_t Slice::size() const { return node_ ? node_->size : 0; }

VkDeviceAddress Slice::device_address() const {
    return node_ && node_->page->address != 0 ? node_->page->address + node_->offset : 0;
}

std::byte* Slice::data() const {
    return node_ && node_->page->data ? node_->page->data + node_->offset : nullptr;
}

BufferRef::BufferRef(const Slice& part) : offset(part.offset()), size(part.size()), slice(part.node()) {
    if (slice) buffer = slice->page->owner;
}

Result<SlicePool> SlicePool::create(Allocator& allocator, const SlicePoolOptions& options) {
    detail::Context& context = allocator.context();
    detail::BufferKind kind{
        options.usage | VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT, options.intent,
        options.flags, "slices"};
    // Tile memory usage may exclude transfers: VkBufferCreateInfo-usage-10764.
    if ((options.usage & detail::buffer_usage_tile_memory) != 0) kind.usage = options.usage;
    // Neighbours share atoms, so a slice could not be flushed or invalidated alone.
    if (is_for_host(kind.intent)) kind.flags.required |= VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    ASHLAR_TRY(check_buffer_kind(context, kind, options.buffer_size));
    if (options.max_buffers == 0) return detail::make_failure(Error::bad_pool_options, "max_buffers is 0");
    ASHLAR_TRY(check_tag(context, options.tag));
    SlicePool pool;
    pool.state_.reset(context.get_host().create<detail::SlicePoolState>(context, kind, options));
    if (!pool.state_) return Error::out_of_host_memory;
    pool.is_instrumented_ = &context.is_instrumented;
    pool.has_observers_ = context.has_observers;
    return pool;
}

void SlicePool::StateDeleter::operator()(detail::SlicePoolState* state) const { state->close(); }

Result<Slice> SlicePool::allocate_unlabeled(std::uint64_t size, std::uint64_t stride) {
    return state_->allocate(size, stride);
}

void SlicePool::collect() { state_->collect(); }

void SlicePool::trim() { state_->trim(); }

std::uint64_t SlicePool::capacity() const { return state_->get_capacity(); }

}  // namespace ashlar
