#include <ashlar/pool.hpp>

#include "vulkan_backend/context/context.hpp"

namespace ashlar {

Pool::Pool(detail::Context& context, detail::PoolState& state) : context_(&context), state_(&state) {
    context.add_reference();
}

void Pool::reset() {
    detail::PoolState* state = std::exchange(state_, nullptr);
    if (!state) return;
    if (!context_->is_shut_down()) context_->core.drop_pool(*state);
    context_->release_reference();
}

Usage Pool::usage() const {
    return state_ && !context_->is_shut_down() ? detail::Inspector(context_->core).get_usage(*state_)
                                               : Usage{};
}

}  // namespace ashlar
