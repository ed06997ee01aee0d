// The part of `Allocator` that vk_mem_alloc.h needs too.
#include <ashlar/allocator.hpp>

#include "vulkan_backend/context/context.hpp"

namespace ashlar {

Result<Allocator> Allocator::create(const AllocatorOptions& options) {
    const Result<detail::Context*> context = detail::Context::create(options);
    ASHLAR_TRY(context);
    Allocator allocator;
    allocator.context_ = *context;
    allocator.memory_types_ = &(*context)->core.settings.types;
    return allocator;
}

// `context_` is cleared only after the shutdown, because hooks may call this object during it.
Allocator::~Allocator() {
    if (context_) context_->shut_down();
}

Allocator& Allocator::operator=(Allocator&& other) noexcept {
    if (this == &other) return *this;
    if (context_) context_->shut_down();
    context_ = std::exchange(other.context_, nullptr);
    memory_types_ = other.memory_types_;
    return *this;
}

}  // namespace ashlar
