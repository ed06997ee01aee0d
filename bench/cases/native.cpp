#include "adapters/ashlar_adapter.hpp"

#include "algorithms/algorithms.hpp"
#include "cases/cases.hpp"
#include "cases/driver_adapter.hpp"
#include "scenarios/scenarios.hpp"

#include <ashlar/json_dump.hpp>

namespace ashlar::bench {
namespace {

/// Events as ranges of one span. With `Tlsf` as the class, the calls are direct.
template <class Class>
struct PlacementCalls {
    struct Handle {
        RangeId id = RangeId::none;
        explicit operator bool() const { return id != RangeId::none; }
    };

    explicit PlacementCalls(const Algorithm& algorithm) : owner(algorithm.create({})) {
        unwrap_result(placement.add_span(virtual_block_size));
    }
    void allocate(Handle& handle, const Event& event) {
        handle.id = unwrap_result(placement.allocate({event.size, event.alignment})).id;
    }
    void free(Handle& handle, const Event&) {
        unwrap_result(placement.free(std::exchange(handle.id, RangeId::none)));
    }
    static void end_frame() {}

    Owned<Placement> owner;
    Class& placement = static_cast<Class&>(*owner);
};

using Calls = OtherCalls<AshlarAdapter>;
using LiveBuffer = Allocation&;

void add_calls_on_allocations(const Calls& calls) {
    calls.add("map-and-unmap", [](AshlarAdapter&, LiveBuffer buffer) {
        unwrap_result(buffer.map());
        unwrap_result(buffer.unmap());
    });
    calls.add_cache_control("flush",
                            [](AshlarAdapter&, LiveBuffer buffer) { unwrap_result(buffer.flush()); });
    calls.add_cache_control("invalidate",
                            [](AshlarAdapter&, LiveBuffer buffer) { unwrap_result(buffer.invalidate()); });
    calls.add("write", [](AshlarAdapter&, LiveBuffer buffer) {
        unwrap_result(buffer.write(payload.data(), payload.size()));
    });
    calls.add("read", [](AshlarAdapter&, LiveBuffer buffer) {
        Payload copy;
        unwrap_result(buffer.read(copy.data(), copy.size()));
    });
    calls.add("allocation-info", [](AshlarAdapter&, LiveBuffer buffer) {
        benchmark::DoNotOptimize(std::tuple(buffer.block(), buffer.offset(), buffer.size(), buffer.data(),
                                            buffer.user_data(), buffer.name()));
    });
    calls.add("memory-flags",
              [](AshlarAdapter&, LiveBuffer buffer) { benchmark::DoNotOptimize(buffer.memory_flags()); });
    calls.add("set-name",
              [](AshlarAdapter&, LiveBuffer buffer) { unwrap_result(buffer.set_name("a mesh")); });
    calls.add("set-user-data",
              [](AshlarAdapter& adapter, LiveBuffer buffer) { buffer.set_user_data(&adapter); });
    calls.add("bind", [](AshlarAdapter& adapter, LiveBuffer buffer) {
        unwrap_result(adapter.allocator.bind_buffer(buffer, buffer.buffer()));
    });
}

void add_queries(const Calls& calls) {
    calls.add("budget", [](AshlarAdapter& adapter, LiveBuffer) {
        for (std::uint32_t heap = 0; heap < adapter.allocator.memory_types().properties().memoryHeapCount;
             ++heap)
            benchmark::DoNotOptimize(adapter.allocator.budget(heap));
    });
    calls.add("statistics", [](AshlarAdapter& adapter, LiveBuffer) {
        for (std::uint32_t type = 0; type < adapter.allocator.memory_types().count(); ++type)
            benchmark::DoNotOptimize(adapter.allocator.usage(1U << type));
    });
    calls.add(
        "pool-statistics",
        [](AshlarAdapter& adapter, LiveBuffer) { benchmark::DoNotOptimize(adapter.get_pool().usage()); },
        MemoryKind::pool);
    calls.add("json-totals", [](AshlarAdapter& adapter, LiveBuffer) {
        unwrap_result(json_dump(adapter.allocator, DumpDetail::totals));
    });
    calls.add("json-dump",
              [](AshlarAdapter& adapter, LiveBuffer) { unwrap_result(json_dump(adapter.allocator)); });
    calls.add("find-memory-type", [](AshlarAdapter& adapter, LiveBuffer) {
        constexpr MemoryFlags staging{VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT |
                                      VK_MEMORY_PROPERTY_HOST_COHERENT_BIT};
        benchmark::DoNotOptimize(adapter.allocator.memory_types().best(staging, all_memory_types));
    });
}

void add_create_destroy_calls(const Calls& calls) {
    calls.add("create-and-destroy-alias", [](AshlarAdapter& adapter, LiveBuffer buffer) {
        unwrap_result(adapter.allocator.create_buffer_alias(
            buffer, ZeroCostDevice::make_buffer_info(payload.size(), 64)));
    });
    calls.add("create-and-destroy-dedicated", [](AshlarAdapter& adapter, LiveBuffer) {
        unwrap_result(adapter.allocator.create_buffer(make_plain_buffer_info(1 << 20),
                                                      {.dedicated = Dedicated::always}));
    });
    calls.add("allocate-and-free-pages", [](AshlarAdapter& adapter, LiveBuffer) {
        std::array<Allocation, page_count> pages;
        unwrap_result(adapter.allocator.allocate_pages(sparse_page, {}, pages.data(), pages.size()));
    });
    calls.add("create-and-destroy-pool", [](AshlarAdapter& adapter, LiveBuffer) {
        unwrap_result(adapter.allocator.create_pool({.memory_type = pool_memory_type}));
    });
    calls.add_without_allocator("create-and-destroy-virtual-block",
                                [](const Device&) { const PlacementCalls<Tlsf> block(tlsf_algorithm); });
}

}  // namespace

void register_native_cases(const CaseRegistrar& registrar) {
    add_scenarios<AshlarAdapter>(registrar);
    const Calls calls{registrar};
    add_calls_on_allocations(calls);
    add_queries(calls);
    add_create_destroy_calls(calls);
    calls.add_common();
    add_small_buffer_on_real_driver<DriverAdapter>({registrar.suite, "driver alone"});
    add_virtual_block<PlacementCalls<Tlsf>>(registrar, tlsf_algorithm);
    for (const Algorithm& algorithm : get_algorithms())
        add_virtual_block<PlacementCalls<Placement>>({registrar.suite, algorithm.name}, algorithm);
}

}  // namespace ashlar::bench
