#pragma once

#include "vulkan_backend/residency/migration_planner.hpp"

namespace ashlar::detail {

/// Chooses the blocks of a heap that are to be emptied, and closes them to new allocations. A closed block
/// has `Block::Role::migrating`, and is freed with its last allocation, so no pointer to it is kept.
class BlockCloser {
public:
    struct Totals {
        std::uint64_t hole_bytes = 0;  // in the open blocks that migrations use
        std::uint64_t closed_bytes = 0;
    };

    BlockCloser(MigrationPlanner& planner, std::uint32_t type_bits)
        : planner_(planner), type_bits_(type_bits), choices_(planner.context.get_host()) {}

    Totals compute_totals() const;
    /// Closes the blocks with the lowest ranks until they have `bytes`, and returns their size. The active
    /// resources in them must fit into `hole_bytes` and the ranges of idle resources.
    std::uint64_t close_blocks(std::uint64_t bytes, std::uint64_t hole_bytes = max_span_size);
    /// Calls `visit`, under the shard's lock, for each resource that can leave a closed block now. Reopens
    /// the blocks that can't be emptied.
    void for_each_evacuee(FunctionRef<void(const Candidate&)> visit) const;
    void reopen_blocks() const;

private:
    struct Choice {
        double cost = 0;
        std::uint64_t active_bytes = 0;
        Shard* shard = nullptr;
        Arena* arena = nullptr;
        std::size_t span_index = 0;
    };

    bool evaluate_block(const Block& block, Choice& choice, std::uint64_t& idle_bytes) const;
    void set_closed(Block& block, bool is_closed) const;
    void for_each_closed_block(FunctionRef<void(Shard&, Block&)> visit) const;

    MigrationPlanner& planner_;
    const std::uint32_t type_bits_;
    HostArray<Choice> choices_;
};

}  // namespace ashlar::detail
