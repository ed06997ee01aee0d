// Segregated fit: a LIFO free list for each power-of-two size class. A request gets the first hole that holds
// it, from its own class upwards.
#pragma once

#include <ashlar/indexed_placement.hpp>

#include <array>

namespace ashlar::tools {

class SegregatedFit final : public IndexedPlacement {
public:
    explicit SegregatedFit(const HostMemory& host) : IndexedPlacement(host), entries_(host) {}

private:
    /// Id 0 ends a list, and its entry absorbs writes.
    struct Entry {
        Hole hole;
        std::uint32_t previous = 0;
        std::uint32_t next = 0;
    };

    Status reserve_holes(std::size_t id_count) override { return entries_.grow_to(id_count); }

    void insert_hole(const Hole& hole) override {
        std::uint32_t& head = heads_[highest_bit(hole.size)];
        entries_[hole.id] = {hole, 0, head};
        entries_[head].previous = hole.id;
        head = hole.id;
    }

    void erase_hole(const Hole& hole) override {
        const Entry& entry = entries_[hole.id];
        entries_[entry.next].previous = entry.previous;
        (entry.previous != 0 ? entries_[entry.previous].next : heads_[highest_bit(hole.size)]) = entry.next;
    }

    std::optional<Hole> find_hole(const Request& request) override {
        // A quick search must take bounded time, so it visits at most 64 holes per class.
        const std::size_t max_holes_per_class = request.search == Search::quick ? 64 : SIZE_MAX;
        for (std::size_t size_class = highest_bit(request.size); size_class < heads_.size(); ++size_class) {
            std::uint32_t id = heads_[size_class];
            for (std::size_t count = 0; id != 0 && count < max_holes_per_class;
                 ++count, id = entries_[id].next) {
                if (can_place(entries_[id].hole, request)) return entries_[id].hole;
            }
        }
        return std::nullopt;
    }

    HostArray<Entry> entries_;
    std::array<std::uint32_t, 63> heads_{};
};

}  // namespace ashlar::tools
