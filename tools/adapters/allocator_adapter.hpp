// The virtual interface over the concrete adapters, for callers that select an allocator at run time.
#pragma once

#include "adapters/adapter_options.hpp"
#include "support/unwrap.hpp"
#include "support/waste_accumulator.hpp"

#include <expected>
#include <memory>
#include <string>
#include <vector>

namespace ashlar::tools {

/// An allocator with one resource for each slot of a trace. The destructor frees the live ones.
class AllocatorAdapter {
public:
    virtual ~AllocatorAdapter() = default;

    /// The error is the cause of the failure.
    virtual std::expected<void, std::string> create(const trace::Event& event) = 0;
    /// Returns false if the slot is empty because its creation failed.
    virtual bool destroy(const trace::Event& event) = 0;
    virtual void end_frame() = 0;

    virtual MemoryLocation get_location(std::uint32_t slot) const = 0;
    virtual MemorySample sample_memory(const BlockTotals& totals) const = 0;

    /// Frees the memory that can be freed without a move, if the allocator has such a call.
    virtual void trim() = 0;
    /// Defragments fully, and returns the bytes moved.
    virtual std::uint64_t defragment() = 0;

    /// Returns false for a failed creation and for its free.
    bool play(const trace::Event& event) {
        if (event.op == trace::Op::allocate) return create(event).has_value();
        if (event.op == trace::Op::free) return destroy(event);
        if (event.op == trace::Op::frame) end_frame();
        return true;
    }
};

/// Implements `AllocatorAdapter` with a concrete adapter, such as `AshlarAdapter`.
template <class Adapter>
class VirtualAdapter final : public AllocatorAdapter {
public:
    VirtualAdapter(const Device& device, std::uint32_t slot_count, const AdapterOptions& options)
        : adapter_(device, options), resources_(slot_count) {
        if (options.has_plain_resources) image_limits_.emplace(device);
    }

    ~VirtualAdapter() override {
        for (auto& resource : resources_) adapter_.free(resource);
    }

    std::expected<void, std::string> create(const trace::Event& event) override {
        try {
            const auto create_resource = [&](const auto& info) {
                adapter_.create(resources_[event.slot], info, event.intent);
            };
            image_limits_ ? with_plain_create_info(event, *image_limits_, create_resource)
                          : with_create_info(event, create_resource);
            return {};
        } catch (const ResultError& error) {
            // Callers group failures by this text, so it omits the parameters that `what()` has.
            return std::unexpected(describe(error.error));
        }
    }

    bool destroy(const trace::Event& event) override {
        auto& resource = resources_[event.slot];
        if (!resource) return false;
        adapter_.free(resource);
        return true;
    }

    void end_frame() override { adapter_.end_frame(); }
    MemoryLocation get_location(std::uint32_t slot) const override {
        return adapter_.get_location(resources_[slot]);
    }
    MemorySample sample_memory(const BlockTotals& totals) const override {
        return adapter_.sample_memory(totals);
    }
    void trim() override { adapter_.trim(); }
    std::uint64_t defragment() override { return adapter_.defragment(); }

private:
    Adapter adapter_;
    std::vector<typename Adapter::Resource> resources_;
    std::optional<ImageLimits> image_limits_;  ///< Only for plain resources.
};

}  // namespace ashlar::tools
