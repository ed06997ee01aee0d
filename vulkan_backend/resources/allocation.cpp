#include <ashlar/allocation.hpp>

#include "vulkan_backend/context/host_access.hpp"
#include "vulkan_backend/context/recreate_info.hpp"
#include "vulkan_backend/context/resource_lifetime.hpp"

namespace ashlar {
namespace {

using detail::AllocationRecord;
using detail::can_be_restored;
using detail::Context;

template <class Use>
Status run_while_pinned(const AllocationView& view, const Use& use) {
    // An alias has no block. A move may be changing that of a movable record until it is pinned.
    if (!view || (!view.record()->is_movable && !view.record()->block)) return Error::not_allocated;
    ASHLAR_TRY(view.context()->pin_if_not_moving(*view.record()));
    const Status status = use(*view.context(), *view.record());
    static_cast<void>(view.context()->core.unpin(*view.record()));
    return status;
}

/// Updates a movable resource's recreate info under the shard's lock, which the planner holds to read it.
template <class Change>
Status update_recreate_info(const AllocationView& view, const Change& change) {
    if (!view) return Error::not_allocated;
    AllocationRecord& record = *view.record();
    if (!record.recreate_info) return {};
    const auto lock = view.context()->core.lock_record(record);
    if (record.get_state() == AllocationRecord::State::move_in_progress) return Error::moving;
    change(record, *record.recreate_info);
    return {};
}

}  // namespace

VkMemoryPropertyFlags AllocationView::memory_flags() const {
    return record_ && record_->block ? context_->core.settings.types.flags(block().memory_type) : 0;
}

Status AllocationView::flush(std::uint64_t offset, std::uint64_t size) const {
    if (!record_ || !record_->block) return Error::not_allocated;
    return detail::synchronize(*context_, *record_, detail::Direction::to_device, offset, size);
}

Status AllocationView::invalidate(std::uint64_t offset, std::uint64_t size) const {
    if (!record_ || !record_->block) return Error::not_allocated;
    return detail::synchronize(*context_, *record_, detail::Direction::to_host, offset, size);
}

Status AllocationView::write(const void* source, std::uint64_t size, std::uint64_t offset) const {
    if (!source && size != 0) return detail::make_failure(Error::missing_data, "source");
    return run_while_pinned(*this, [&](Context& context, AllocationRecord& record) {
        return detail::write(context, record, source, offset, size);
    });
}

Status AllocationView::read(void* destination, std::uint64_t size, std::uint64_t offset) const {
    if (!destination && size != 0) return detail::make_failure(Error::missing_data, "destination");
    return run_while_pinned(*this, [&](Context& context, AllocationRecord& record) {
        return detail::read(context, record, destination, offset, size);
    });
}

void Allocation::drop(Context& context, AllocationRecord& record) {
    // Only a second drop fails, and a handle drops its record once.
    static_cast<void>(detail::drop_record(context, record, context.defers_destruction()));
}

ReleasedAllocation Allocation::release() {
    if (!record_) return {};
    record_->has_handle = false;
    const std::uint8_t generation = ++record_->generation;
    return {std::exchange(record_, nullptr), generation};
}

Result<std::byte*> Allocation::map() const {
    if (!record_) return Error::not_allocated;
    ASHLAR_TRY(context_->pin_if_not_moving(*record_));
    const Result<std::byte*> address = detail::map(*context_, *record_);
    if (!address || record_->moves_while_mapped) static_cast<void>(context_->core.unpin(*record_));
    return address;
}

Status Allocation::unmap() const {
    if (!record_) return Error::not_allocated;
    if (record_->moves_while_mapped) ASHLAR_TRY(context_->core.pin(*record_));
    const Status status = detail::unmap(*context_, *record_);
    if (status || record_->moves_while_mapped) static_cast<void>(context_->core.unpin(*record_));
    return status;
}

Status Allocation::pin() const { return record_ ? context_->core.pin(*record_, true) : Error::not_allocated; }

Status Allocation::unpin() const {
    return record_ ? context_->core.unpin(*record_, true) : Error::not_allocated;
}

Status Allocation::set_name(const char* name) {
    ASHLAR_TRY(pin());
    const Status status = context_->set_name(*record_, name);
    static_cast<void>(unpin());
    return status;
}

Status Allocation::set_queue_family(std::uint32_t family) {
    return update_recreate_info(*this, [&](AllocationRecord& record, detail::RecreateInfo& recreate_info) {
        if (family == VK_QUEUE_FAMILY_IGNORED) family = context_->default_queue_family;
        if (std::exchange(recreate_info.queue_family, family) != family)
            detail::Core::on_mobility_changed(record);
    });
}

Result<int> Allocation::export_fd(VkExternalMemoryHandleTypeFlagBits type) const {
    if (!record_) return Error::not_allocated;
    const detail::Driver& driver = context_->driver;
    if (!driver.vk.vkGetMemoryFdKHR) return detail::make_feature_failure("external_memory_fd", "export_fd");
    if ((record_->block->export_types & type) == 0)
        return detail::make_failure(Error::not_exportable, "type is {}, and export_types is {}", type,
                                    record_->block->export_types);
    const VkMemoryGetFdInfoKHR info{VK_STRUCTURE_TYPE_MEMORY_GET_FD_INFO_KHR, nullptr, memory(), type};
    int descriptor = -1;
    ASHLAR_TRY(
        detail::to_status(driver.vk.vkGetMemoryFdKHR(driver.device, &info, &descriptor), "vkGetMemoryFdKHR"));
    return descriptor;
}

Result<VkDeviceAddress> Buffer::device_address() const {
    if (!record_) return Error::not_allocated;
    const detail::Driver& driver = context_->driver;
    if (!driver.features.buffer_device_address || !driver.vk.vkGetBufferDeviceAddress)
        return detail::make_feature_failure("buffer_device_address", "device_address");
    // VkBufferDeviceAddressInfo-buffer-02601
    if ((record_->usage & VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT) == 0)
        return detail::make_failure(Error::missing_usage, "VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT");
    const VkBufferDeviceAddressInfo info{VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, nullptr, handle()};
    return driver.vk.vkGetBufferDeviceAddress(driver.device, &info);
}

Status Image::set_layout(VkImageLayout layout) {
    return update_recreate_info(*this, [&](AllocationRecord& record, detail::RecreateInfo& recreate_info) {
        if (!detail::can_all_aspects_have_layout(detail::get_image_info(record), layout))
            layout = VK_IMAGE_LAYOUT_UNDEFINED;
        // An image is pinned while it has no layout that a move could restore.
        const bool was_restorable = can_be_restored(std::exchange(recreate_info.layout, layout));
        if (was_restorable != can_be_restored(layout)) detail::Core::set_pinned(record, was_restorable);
    });
}

}  // namespace ashlar
