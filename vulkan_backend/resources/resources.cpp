#include "vulkan_backend/resources/resources.hpp"

#include <ashlar/allocator.hpp>

#include "vulkan_backend/context/recreate_info.hpp"

#include <functional>

namespace ashlar {
namespace detail {
namespace {

template <class Owner>
ASHLAR_INLINE Owner create_handle(Context& context, AllocationRecord& record) {
    Owner owner(context, record);
    record.set_state(AllocationRecord::State::live);
    return owner;
}

ASHLAR_INLINE auto make_inline_path(const AllocationOptions& options) {
    return InlinePath{[&options]() -> const AllocationOptions& { return options; }};
}

template <class Owner, class Info>
ASHLAR_INLINE Result<Owner> create_fixed(Context& context, const Info& info,
                                         const AllocationOptions& options) {
    const auto bound =
        create_bound(context, info, options, false, ResourceOwner::record, make_inline_path(options));
    ASHLAR_TRY(bound);
    return create_handle<Owner>(context, *bound->record);
}

template <class Owner, class Info>
ASHLAR_NOINLINE Result<Owner> create_movable(Context& context, const Info& info,
                                             const AllocationOptions& options) {
    RecreateInfoPool& pool = context.recreate_infos.get_thread_pool();
    decltype(make_recreate_info(pool, context.driver, info, options)) recreate_info = Error::none;
    if (context.options_allow_moving(options))
        recreate_info = make_recreate_info(pool, context.driver, info, options);
    ASHLAR_TRY(recreate_info);

    const bool is_movable = *recreate_info != nullptr;
    const auto bound = create_bound(context, is_movable ? (*recreate_info)->info : info, options, is_movable,
                                    ResourceOwner::record, make_inline_path(options));
    ASHLAR_TRY(bound);
    AllocationRecord& record = *bound->record;
    if (record.is_movable) {
        record.is_native = true;
        record.recreate_info = (*recreate_info).release();
        record.recreate_info->queue_family = context.default_queue_family;
        const VkMemoryPropertyFlags flags = context.core.settings.types.flags(record.block->type);
        context.uses.on_created(record.recreate_info->residency, options,
                                !options.pool.state && !should_keep_mapped(options),
                                (flags & VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT) != 0);
        record.needs_cleanup.store(true, std::memory_order_relaxed);
        if (record.kind != ResourceKind::buffer)
            static_cast<void>(context.core.pin(record));  // until `set_layout`
    }
    return create_handle<Owner>(context, record);
}

/// Calls `method` again with `call_site` in `ThreadScopes`, which keeps it out of the fast path's registers.
template <auto method, class... Arguments>
ASHLAR_NOINLINE auto call_with_origin(Allocator& allocator, SourceLocation call_site,
                                      Arguments... arguments) {
    const ScopedValue call_site_scope(ThreadScopes::call_site, call_site);
    return (allocator.*method)(arguments..., SourceLocation{});
}

}  // namespace
}  // namespace detail

Result<Buffer> Allocator::create_buffer(const VkBufferCreateInfo& info, const AllocationOptions& options,
                                        SourceLocation call_site) {
    if (ASHLAR_UNLIKELY(context_->records_origins) && call_site.file)
        return detail::call_with_origin<&Allocator::create_buffer>(*this, call_site, std::cref(info),
                                                                   std::cref(options));
    ASHLAR_TRY(detail::check_create_info(context_->driver, info));
    if (options.movable) return detail::create_movable<Buffer>(*context_, info, options);
    return detail::create_fixed<Buffer>(*context_, info, options);
}

Result<Image> Allocator::create_image(const VkImageCreateInfo& info, const AllocationOptions& options,
                                      SourceLocation call_site) {
    if (ASHLAR_UNLIKELY(context_->records_origins) && call_site.file)
        return detail::call_with_origin<&Allocator::create_image>(*this, call_site, std::cref(info),
                                                                  std::cref(options));
    ASHLAR_TRY(detail::check_create_info(context_->driver, info));
    if (options.movable) return detail::create_movable<Image>(*context_, info, options);
    return detail::create_fixed<Image>(*context_, info, options);
}

Result<Allocation> Allocator::allocate(const VkMemoryRequirements& requirements,
                                       const AllocationOptions& options, ResourceKind kind,
                                       SourceLocation call_site) {
    if (ASHLAR_UNLIKELY(context_->records_origins) && call_site.file)
        return detail::call_with_origin<&Allocator::allocate>(*this, call_site, std::cref(requirements),
                                                              std::cref(options), kind);
    if (!is_power_of_two(requirements.alignment))
        return detail::make_failure(Error::bad_alignment, "requirements.alignment is {}",
                                    requirements.alignment);
    const bool is_movable = options.movable && context_->options_allow_moving(options);
    const Result<detail::AllocationRecord*> record =
        detail::allocate_unbound(*context_, detail::make_request(options, {requirements}, kind, is_movable),
                                 detail::make_inline_path(options));
    ASHLAR_TRY(record);
    (*record)->is_native = true;
    return detail::create_handle<Allocation>(*context_, **record);
}

Status Allocator::allocate_pages(const VkMemoryRequirements& requirements, const AllocationOptions& options,
                                 Allocation* pages, std::size_t count, SourceLocation call_site) {
    if (count > 1 && detail::find_imported_fd(options.memory_next))
        return detail::make_failure(Error::invalid_external_handle,
                                    "one fd can be imported once, but count is {}", count);
    HostArray<Allocation> allocated_pages(context_->get_host());
    ASHLAR_TRY(allocated_pages.reserve(count));
    while (allocated_pages.size() < count) {
        Result<Allocation> page = allocate(requirements, options, ResourceKind::unknown, call_site);
        if (!page) {
            // The GPU has not used these pages, so their destruction is not deferred.
            for (; !allocated_pages.empty(); allocated_pages.pop_back())
                static_cast<void>(
                    detail::drop_record(*context_, *allocated_pages.back().release().record, false));
            return page.get_failure();
        }
        allocated_pages.push_reserved(std::move(*page));
    }
    std::move(allocated_pages.begin(), allocated_pages.end(), pages);
    return {};
}

}  // namespace ashlar
