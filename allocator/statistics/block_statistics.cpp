#include "allocator/statistics/block_statistics.hpp"

namespace ashlar::detail {

DetailedStatistics compute_detailed_statistics(Core& core, const Scope& scope) {
    struct Counter : BlockVisitor<Counter> {
        void begin_block(const Block& block) {
            type = block.type;
            current.blocks.add(block.size);
        }
        void on_allocation(const AllocationRecord& record) { current.allocations.add(record.size); }
        void on_gap(std::uint64_t /*offset*/, std::uint64_t size) { current.gaps.add(size); }
        void end_block() { statistics.types[type].add(std::exchange(current, {})); }

        DetailedStatistics& statistics;
        BlockStatistics current{};
        std::uint32_t type = 0;
    };
    DetailedStatistics statistics;
    Counter{{}, statistics}.walk(core, scope);

    for (std::uint32_t type = 0; type < core.settings.types.count(); ++type) {
        if (statistics.types[type].blocks.count == 0) continue;
        statistics.heaps[core.settings.types.heap(type)].add(statistics.types[type]);
        statistics.total.add(statistics.types[type]);
    }
    return statistics;
}

}  // namespace ashlar::detail
