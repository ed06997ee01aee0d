#pragma once

#include <ashlar/transient_resources.hpp>

namespace ashlar::detail {

/// A serialisation of a `TransientGraph` with all that it points to, for an exact comparison with a later
/// one.
class GraphKey {
public:
    explicit GraphKey(const HostMemory& host) : words_(host) {}

    /// Allocates only if the graph is larger than those before.
    Status assign_graph(const TransientGraph& graph);
    bool matches(const GraphKey& other) const;
    /// It then matches no key.
    void invalidate() { is_comparable_ = false; }

private:
    template <class... Values>
    void append_values(Values... values);
    template <class Value>
    void append_array(const Value* values, std::size_t count);
    template <class Info>
    void append_common_members(const Info& info);
    void append_structure(const VkBaseInStructure& structure);
    void append_resource(const TransientResourceInfo& resource);

    HostArray<std::uint64_t> words_;
    Status status_;
    bool is_comparable_ = false;
};

}  // namespace ashlar::detail
