#pragma once

#include "base/intrusive_queue.hpp"
#include "base/object_pool.hpp"

#include <ashlar/detail/allocation_record.hpp>

namespace ashlar::detail {

using RecordQueue = IntrusiveQueue<AllocationRecord>;

/// The records of one shard.
class RecordPool : private ObjectPool<AllocationRecord> {
public:
    RecordPool(const HostMemory& host, std::uint8_t shard_index)
        : ObjectPool(host), shard_index_(shard_index) {}

    /// Null when host memory has run out.
    AllocationRecord* acquire() {
        AllocationRecord* record = ObjectPool::acquire();
        if (record) record->shard_index = shard_index_;
        return record;
    }
    void recycle(AllocationRecord& record) {
        record.set_state(AllocationRecord::State::unused);
        ObjectPool::recycle(record);
    }
    using ObjectPool::for_each;

private:
    const std::uint8_t shard_index_;
};

}  // namespace ashlar::detail
