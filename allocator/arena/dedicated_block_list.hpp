#pragma once

#include "base/intrusive_list.hpp"

#include <ashlar/detail/block.hpp>

namespace ashlar::detail {

/// An arena's blocks that each hold one allocation, with their totals.
class DedicatedBlockList {
public:
    void push(Block& block) {
        blocks_.push(block);
        ++count_;
        bytes_ += block.size;
    }
    void remove(Block& block) {
        blocks_.remove(block);
        --count_;
        bytes_ -= block.size;
    }

    auto begin() const { return blocks_.begin(); }
    auto end() const { return blocks_.end(); }
    std::uint64_t get_count() const { return count_; }
    std::uint64_t get_bytes() const { return bytes_; }

private:
    IntrusiveList<Block> blocks_;
    std::uint64_t count_ = 0;
    std::uint64_t bytes_ = 0;
};

}  // namespace ashlar::detail
