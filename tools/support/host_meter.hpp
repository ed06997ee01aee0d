#pragma once

#include <volk.h>

#include <algorithm>
#include <new>
#include <unordered_map>

namespace ashlar::tools {

/// Allocation callbacks that count the requested bytes. Not thread-safe, and without reallocation.
class HostMeter {
public:
    HostMeter() = default;
    HostMeter(const HostMeter&) = delete;
    HostMeter& operator=(const HostMeter&) = delete;

    std::size_t get_live_bytes() const { return live_bytes_; }
    std::size_t get_peak_bytes() const { return peak_bytes_; }

    const VkAllocationCallbacks callbacks{.pUserData = this, .pfnAllocation = allocate, .pfnFree = release};

private:
    static VKAPI_ATTR void* VKAPI_CALL allocate(void* self, std::size_t size, std::size_t alignment,
                                                VkSystemAllocationScope) {
        HostMeter& meter = *static_cast<HostMeter*>(self);
        void* memory = ::operator new(size, std::align_val_t{alignment}, std::nothrow);
        if (!memory) return nullptr;
        meter.allocations_[memory] = {size, alignment};
        meter.live_bytes_ += size;
        meter.peak_bytes_ = std::max(meter.peak_bytes_, meter.live_bytes_);
        return memory;
    }

    static VKAPI_ATTR void VKAPI_CALL release(void* self, void* memory) {
        HostMeter& meter = *static_cast<HostMeter*>(self);
        if (!memory) return;
        const HostAllocation allocation = meter.allocations_.extract(memory).mapped();
        meter.live_bytes_ -= allocation.size;
        ::operator delete(memory, std::align_val_t{allocation.alignment});
    }

    struct HostAllocation {
        std::size_t size = 0;
        std::size_t alignment = 0;
    };

    std::unordered_map<void*, HostAllocation> allocations_;
    std::size_t live_bytes_ = 0;
    std::size_t peak_bytes_ = 0;
};

}  // namespace ashlar::tools
