#pragma once

#include <ashlar/detail/allocation_record.hpp>
#include <ashlar/function_ref.hpp>

namespace ashlar::detail {

/// An allocation, or a slice of its buffer.
struct ObjectDescription {
    AllocationRecord* record = nullptr;
    bool is_slice = false;
    std::uint64_t offset = 0;  // of a slice, in the buffer
    std::uint64_t size = 0;
    const char* name = nullptr;
    std::uint32_t heap = 0;  // of an allocation
};

/// A slice pool, as dumps and reports see it. A program without slices then links none of their code.
class SliceSource {
public:
    using Visitor = FunctionRef<void(const ObjectDescription&, const Label*)>;

    /// Visits each live slice under the pool's lock.
    virtual void for_each_slice(Visitor visit) = 0;
    /// For the shutdown: releases the labels of the live slices, which sends their `free` events.
    virtual void release_labels() = 0;

    bool is_registered = false;
    SliceSource* previous = nullptr;
    SliceSource* next = nullptr;

protected:
    ~SliceSource() = default;
};

}  // namespace ashlar::detail
