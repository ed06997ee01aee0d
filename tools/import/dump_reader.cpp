#include "import/dump.hpp"
#include "import/dump_entries.hpp"

namespace ashlar::tools::dump {
namespace {

void accumulate_occupancy(Occupancy& sum, const Occupancy& part) {
    sum.blocks += part.blocks;
    sum.allocations += part.allocations;
    sum.live_bytes += part.live_bytes;
    sum.largest_gap_bytes = std::max(sum.largest_gap_bytes, part.largest_gap_bytes);
    for (std::size_t gap = 0; gap < gap_names.size(); ++gap) sum.gap_bytes[gap] += part.gap_bytes[gap];
}

void add_gap(Occupancy& block, Gap gap, std::uint64_t size) {
    block.gap_bytes[static_cast<std::size_t>(gap)] += size;
    block.largest_gap_bytes = std::max(block.largest_gap_bytes, size);
}

/// The members of `object`, ordered by the number at the end of each key.
std::vector<std::pair<std::string, JsonField>> sort_numbered_members(const JsonField& object) {
    const auto members = object.get_members();
    std::vector<std::size_t> order(members.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::size_t index) { return members[index].first.size(); });
    std::vector<std::pair<std::string, JsonField>> sorted;
    sorted.reserve(members.size());
    for (const std::size_t index : order) sorted.push_back(members[index]);
    return sorted;
}

std::vector<std::pair<std::string, JsonField>> list_optional_members(const JsonField& parent,
                                                                     const char* key) {
    const auto object = parent.find(key);
    return object ? sort_numbered_members(*object) : std::vector<std::pair<std::string, JsonField>>();
}

constexpr std::string_view no_blocks_message =
    "has totals but no blocks: dump with DumpDetail::allocations, or with detailedMap";

class DumpReader {
public:
    explicit DumpReader(std::string_view text) {
        const Json json = parse_limited_json(text, max_dump_bytes, max_dump_depth, entries_.make_stream());
        const JsonField root{json, ""};
        if (root.find("General")) {
            read_vma3(root);
        } else if (root.find("Heap 0")) {
            read_vma2(root);
        } else {
            root.reject(R"(has no "General" or "Heap 0", so it is not a dump by Ashlar, VMA 3 or VMA 2)");
        }
    }

    Dump finish() && {
        for (auto* rows : {&dump_.pools, &dump_.worst_blocks})
            std::ranges::stable_sort(*rows, std::greater(), &Occupancy::get_wasted_bytes);
        dump_.worst_blocks.resize(std::min<std::size_t>(dump_.worst_blocks.size(), 5));
        dump_.labels = entries_.list_labels();
        return std::move(dump_);
    }

private:
    /// Ashlar writes this format too.
    void read_vma3(const JsonField& root) {
        const JsonField api = root.at("General").at("API");
        api.expect(api.get_string() == "Vulkan", "\"Vulkan\"");
        dump_.device = root.at("General").at("GPU").get_string();
        if (!root.find("DefaultPools")) root.reject(no_blocks_message);

        for (const auto& [key, heap] : root.at("MemoryInfo").get_members())
            read_type_names(heap.at("MemoryPools"));
        for (const auto& [type, pool] : list_optional_members(root, "DefaultPools"))
            read_pool(get_type_name(type, pool), pool.at("Blocks"), pool.at("DedicatedAllocations"));
        for (const auto& [type, pools] : list_optional_members(root, "CustomPools")) {
            for (const JsonField& pool : pools.get_elements()) {
                read_pool(get_type_name(type, pools) + ", pool " + pool.at("Name").get_string(),
                          pool.at("Blocks"), pool.at("DedicatedAllocations"));
            }
        }
    }

    /// VMA 2 has heaps, dedicated allocations and custom pools at the top level, and omits what is empty.
    void read_vma2(const JsonField& root) {
        for (const auto& [key, heap] : root.get_members()) {
            if (key.starts_with("Heap ")) read_type_names(heap);
        }
        const auto pools = root.find("DefaultPools");
        const auto dedicated = root.find("DedicatedAllocations");
        const auto read_default_pool = [&](const std::string& type, const JsonField& field) {
            const auto pool = pools ? pools->find(type.c_str()) : std::nullopt;
            read_pool(get_type_name(type, field), pool ? std::optional(pool->at("Blocks")) : std::nullopt,
                      dedicated ? dedicated->find(type.c_str()) : std::nullopt);
        };
        for (const auto& [type, pool] : list_optional_members(root, "DefaultPools"))
            read_default_pool(type, pool);
        for (const auto& [type, allocations] : list_optional_members(root, "DedicatedAllocations")) {
            if (!pools || !pools->find(type.c_str())) read_default_pool(type, allocations);
        }
        for (const auto& [id, pool] : list_optional_members(root, "Pools")) {
            const JsonField type = pool.at("MemoryTypeIndex");
            const auto name = pool.find("Name");
            read_pool(
                std::format("{}, pool {}{}", get_type_name(std::format("Type {}", type.get_number()), type),
                            id, name ? " - " + name->get_string() : ""),
                pool.at("Blocks"), std::nullopt);
        }
        if (dump_.total.blocks == 0 && root.at("Total").at("Blocks").get_number() != 0)
            root.reject(no_blocks_message);
    }

    void read_type_names(const JsonField& types) {
        for (const auto& [key, type] : types.get_members()) {
            if (!key.starts_with("Type ")) continue;
            std::string& name = type_names_[key] = key;
            for (const JsonField& flag : type.at("Flags").get_elements()) {
                if (flag.value.is_string()) name += ", " + flag.get_string();
            }
        }
    }

    std::string get_type_name(const std::string& key, const JsonField& user) const {
        if (!type_names_.contains(key)) user.reject("is not a memory type of any heap");
        return type_names_.at(key);
    }

    void read_pool(const std::string& name, const std::optional<JsonField>& blocks,
                   const std::optional<JsonField>& dedicated_allocations) {
        Occupancy pool{name, static_cast<std::uint32_t>(dump_.pools.size())};
        if (blocks) {
            for (const auto& [key, block] : sort_numbered_members(*blocks)) {
                Occupancy occupancy = read_block(key, block);
                accumulate_occupancy(pool, occupancy);
                occupancy.name = std::format("{}: block {}", name, key);
                if (occupancy.get_wasted_bytes() != 0) dump_.worst_blocks.push_back(std::move(occupancy));
            }
        }
        if (dedicated_allocations) {
            for (const JsonField& field : dedicated_allocations->get_elements()) {
                const Entry& entry = entries_.get_entry(field);
                add_block("", entry.allocation.size, field);
                add_allocation(entry);
                accumulate_occupancy(pool,
                                     {.blocks = 1, .allocations = 1, .live_bytes = entry.allocation.size});
            }
        }
        accumulate_occupancy(dump_.total, pool);
        dump_.block_map.groups.push_back(name);
        dump_.pools.push_back(std::move(pool));
    }

    /// The gaps are computed from the allocations, so the dump's FREE entries are ignored.
    Occupancy read_block(const std::string& key, const JsonField& field) {
        const std::uint64_t block_size = read_size(field.at("TotalBytes"));
        Occupancy block{.map_index = add_block(key, block_size, field.at("TotalBytes")), .blocks = 1};
        std::uint64_t end = 0;
        for (const Entry* entry : entries_.sort_ranges(field.at("Suballocations"), block_size, "block")) {
            add_gap(block, entry->offset - end < min_hole_bytes ? Gap::padding : Gap::hole,
                    entry->offset - end);
            add_allocation(*entry);
            end = entry->offset + entry->allocation.size;
            block.live_bytes += entry->allocation.size;
            ++block.allocations;
        }
        add_gap(block, end == 0 ? Gap::empty_block : Gap::block_end, block_size - end);
        return block;
    }

    /// Returns its index. An error names `field`.
    std::uint32_t add_block(const std::string& key, std::uint64_t size, const JsonField& field) {
        total_bytes_ += size;
        if (total_bytes_ > max_total_bytes) field.reject("takes the blocks' total past 2^53 bytes");
        dump_.block_map.blocks.push_back({size, static_cast<std::uint32_t>(dump_.pools.size())});
        dump_.block_keys.push_back(key);
        return static_cast<std::uint32_t>(dump_.block_keys.size() - 1);
    }

    /// Adds `entry` and its children to the last block.
    void add_allocation(const Entry& entry) {
        const auto append = [&](const Allocation& allocation, std::uint64_t offset) {
            dump_.allocations.push_back(allocation);
            dump_.block_map.locations.push_back(
                {static_cast<std::uint32_t>(dump_.block_keys.size() - 1), offset});
        };
        append(entry.allocation, entry.offset);
        for (const Entry* child : entry.children) append(child->allocation, entry.offset + child->offset);
    }

    EntryTable entries_;
    Dump dump_;
    std::map<std::string, std::string> type_names_;
    std::uint64_t total_bytes_ = 0;
};

}  // namespace

Dump read_dump(const std::filesystem::path& file) {
    try {
        Dump dump = DumpReader(read_json_text(file, max_dump_bytes)).finish();
        dump.name = file.filename().string();
        return dump;
    } catch (const JsonError& error) {
        throw std::runtime_error(file.string() + ": " + error.what());
    } catch (const std::bad_alloc&) {
        throw std::runtime_error(file.string() + ": there is not enough memory to read it");
    }
}

}  // namespace ashlar::tools::dump
