#include "vulkan_backend/diagnostics/json_blocks.hpp"

#include "vulkan_backend/context/inventory.hpp"
#include "vulkan_backend/diagnostics/json_parts.hpp"

#include <algorithm>
#include <cstdio>

namespace ashlar::detail {
namespace {

std::string_view get_dump_name(ResourceKind kind) {
    // clang-format off
    switch (kind) {
        case ResourceKind::buffer: return "BUFFER";
        case ResourceKind::linear_image: return "IMAGE_LINEAR";
        case ResourceKind::optimal_image: case ResourceKind::transient_image: return "IMAGE_OPTIMAL";
        case ResourceKind::other_image: return "IMAGE_UNKNOWN";
        case ResourceKind::unknown: break;
    }
    // clang-format on
    return "UNKNOWN";
}

void write_label(JsonWriter& json, const Label& label) {
    if (label.tag) json.write_key("Tag").write_string(label.tag->name.get());
    if (label.origin.file) json.write_key("Origin").write_location(label.origin.file, label.origin.line);
    if (label.has_origin) json.write_key("Frame").write_number(label.origin.frame);
}

/// Writes the slices or the aliases of `parent`. `children` is sorted by record.
void write_children(JsonWriter& json, const HostArray<Inventory::Entry>& children,
                    const AllocationRecord& parent, bool are_slices) {
    const auto is_before = [&](const Inventory::Entry& entry) {
        return std::pair(to_object_id(entry.record), entry.is_slice) <
               std::pair(to_object_id(&parent), are_slices);
    };
    const auto is_child = [&](const Inventory::Entry& entry) {
        return entry.record == &parent && entry.is_slice == are_slices;
    };
    const Inventory::Entry* child = std::partition_point(children.begin(), children.end(), is_before);
    if (child == children.end() || !is_child(*child)) return;
    json.write_key(are_slices ? "Slices" : "Aliases").open('[');
    for (; child != children.end() && is_child(*child); ++child) {
        // Another thread may have reused the record since the snapshot of the children.
        if (!range_fits(child->offset, child->size, parent.size)) continue;
        json.open('{');
        json.write_key("Offset").write_number(child->offset);
        json.write_key("Size").write_number(child->size);
        if (child->name && !are_slices) json.write_key("Name").write_string(child->name);
        write_label(json, child->label);
        json.close('}');
    }
    json.close(']');
}

/// Writes shared blocks to `json`, and dedicated ones to a separate writer.
class BlockWriter : public BlockVisitor<BlockWriter> {
public:
    BlockWriter(JsonWriter& json, const HostMemory& host, const Inventory& children)
        : dedicated(host), json_(json), children_(children.get_entries()) {}

    void begin_block(const Block& block) {
        is_shared_ = !block.is_dedicated;
        if (!is_shared_) return;
        largest_block = (std::max)(largest_block, block.size);
        totals_ = {};
        totals_.blocks.add(block.size);
        is_mapped_ = false;
        json_.write_key("", count_++).open('{');
        json_.write_key("Suballocations").open('[');
    }

    void on_allocation(const AllocationRecord& record) {
        JsonWriter& json = is_shared_ ? json_ : dedicated;
        totals_.allocations.add(record.size);
        is_mapped_ =
            is_mapped_ || record.is_kept_mapped || record.map_count.load(std::memory_order_relaxed) != 0;
        json.open('{');
        if (is_shared_) json.write_key("Offset").write_number(record.offset);
        json.write_key("Type").write_string(get_dump_name(record.kind), {});
        json.write_key("Size").write_number(record.size);
        json.write_key("Usage").write_number(record.usage);
        if (void* user_data = record.user_data) json.write_key("CustomData").write_address(user_data);
        if (record.name) json.write_key("Name").write_string(record.name);
        if (const Label* label = record.label) write_label(json, *label);
        for (const bool are_slices : {false, true}) write_children(json, children_, record, are_slices);
        json.close('}');
    }

    void on_gap(std::uint64_t offset, std::uint64_t size) {
        totals_.gaps.add(size);
        if (is_shared_) write_gap(json_, offset, size);
    }

    void end_block() {
        if (!is_shared_) return;
        json_.close(']');
        json_.write_key("MapRefCount").write_number(is_mapped_ ? 1 : 0);
        write_block_totals(json_, totals_);
        json_.close('}');
    }

    JsonWriter dedicated;
    std::uint64_t largest_block = 0;

private:
    JsonWriter& json_;
    const HostArray<Inventory::Entry>& children_;
    BlockStatistics totals_;
    std::uint64_t count_ = 0;
    bool is_shared_ = false;
    bool is_mapped_ = false;
};

void write_blocks(JsonWriter& json, Core& core, const Inventory& children, const Scope& scope,
                  std::uint64_t block_size) {
    BlockWriter writer(json, core.settings.host, children);
    json.write_key("Blocks").open('{');
    writer.walk(core, scope);
    json.close('}');
    json.write_key("PreferredBlockSize").write_number(block_size != 0 ? block_size : writer.largest_block);
    json.write_key("DedicatedAllocations").open('[');
    json.splice(writer.dedicated);
    json.close(']');
}

/// A snapshot of a pool, taken under its lock. The pool may be destroyed later, so `pool` is only compared.
struct DumpedPool {
    PoolRef pool;
    std::uint64_t block_size;
    JsonWriter name;
};

Status list_pools(Core& core, std::uint32_t type, HostArray<DumpedPool>& pools) {
    Status status;
    const auto list = [&](PoolState& pool) {
        if (!status || pool.options.memory_type != type) return;
        // Viewers identify pools by name, so each begins with its number.
        char number[32];
        std::snprintf(number, sizeof number, pool.name ? "%zu - " : "%zu", pools.size());
        JsonWriter name(core.settings.host);
        name.write_string(number, pool.name ? pool.name.get() : "");
        status = pools.push_back({{&pool}, pool.options.block_size, std::move(name)});
    };
    Inspector(core).for_each_pool(list);
    return status;
}

}  // namespace

Status write_pools(JsonWriter& json, Context& context) {
    Inventory children(context);
    ASHLAR_TRY(children.add_slices());
    ASHLAR_TRY(children.add_aliases());
    children.sort_by_record();
    Core& core = context.core;
    const MemoryTypes& types = core.settings.types;
    json.write_key("DefaultPools").open('{');
    for (std::uint32_t type = 0; type < types.count(); ++type) {
        if (!types.is_usable(type)) continue;
        json.write_key("Type ", type).open('{');
        write_blocks(json, core, children, {1U << type, PoolRef{}}, 0);
        json.close('}');
    }
    json.close('}');

    json.write_key("CustomPools").open('{');
    for (std::uint32_t type = 0; type < types.count(); ++type) {
        HostArray<DumpedPool> pools(core.settings.host);
        ASHLAR_TRY(list_pools(core, type, pools));
        if (pools.empty()) continue;
        json.write_key("Type ", type).open('[');
        for (const DumpedPool& dumped : pools) {
            json.open('{');
            json.write_key("Name").splice(dumped.name);
            write_blocks(json, core, children, {1U << type, dumped.pool}, dumped.block_size);
            json.close('}');
        }
        json.close(']');
    }
    json.close('}');
    return {};
}

}  // namespace ashlar::detail
