// A walk whose visitors may call the allocator.
#include "allocator/statistics/inspector.hpp"
#include "base/reentry.hpp"

namespace ashlar::detail {
namespace {

class WalkSnapshot {
public:
    explicit WalkSnapshot(const HostMemory& host) : entries_(host) {}

    /// `record` is null for the entry of the block itself.
    void add_entry(const Block& block, AllocationRecord* record = nullptr) {
        if (status_) status_ = entries_.push_back({&block, record});
    }

    Status visit_entries(FunctionRef<void(const Block&)> visit_block,
                         FunctionRef<void(AllocationRecord&)> visit_allocation) const {
        ASHLAR_TRY(status_);
        const CallbackScope scope;
        for (const auto& [block, record] : entries_) {
            if (!record) {
                visit_block(*block);
            } else if (record->get_state() > AllocationRecord::State::initializing &&
                       record->block == block) {
                visit_allocation(*record);
            }
        }
        return {};
    }

private:
    HostArray<std::pair<const Block*, AllocationRecord*>> entries_;
    Status status_;
};

}  // namespace

Status Inspector::walk_snapshot(FunctionRef<void(const Block&)> visit_block,
                                FunctionRef<void(AllocationRecord&)> visit_allocation) const {
    const auto walk_shard = [&](Shard& shard) {
        const Lock::Reservation reservation(shard.lock);
        WalkSnapshot snapshot(settings_.host);
        for (const Arena& arena : shard.arenas) {
            arena.walk([&](const Block& block) { snapshot.add_entry(block); },
                       [&](AllocationRecord& record) { snapshot.add_entry(*record.block, &record); });
        }
        return snapshot.visit_entries(visit_block, visit_allocation);
    };
    const auto walk_all = [&]() -> Status {
        for (std::uint8_t index = 0; index < ShardSet::count; ++index) {
            if (Shard* shard = shards_.find(index)) ASHLAR_TRY(walk_shard(*shard));
        }
        WalkSnapshot snapshot(settings_.host);
        block_allocator_.for_each_empty_block([&](const Block& block) { snapshot.add_entry(block); });
        return snapshot.visit_entries(visit_block, visit_allocation);
    };
    // This also serialises walks: two that each reserved a shard could deadlock on the other's.
    Status status;
    block_allocator_.run_without_destruction([&] { status = walk_all(); });
    return status;
}

}  // namespace ashlar::detail
