#pragma once

#include "scenarios/defragmentation.hpp"
#include "scenarios/end_to_end.hpp"
#include "scenarios/growth.hpp"
#include "scenarios/latency.hpp"
#include "scenarios/loading.hpp"
#include "scenarios/memory.hpp"
#include "scenarios/other_calls.hpp"
#include "scenarios/speed.hpp"
#include "scenarios/threads.hpp"

namespace ashlar::bench {

/// Registers the scenarios that are common to all adapters.
template <class Adapter>
void add_scenarios(const CaseRegistrar& registrar) {
    add_end_to_end<Adapter>(registrar);
    add_speed<Adapter>(registrar);
    add_latency<Adapter>(registrar);
    add_pools<Adapter>(registrar);
    add_threads<Adapter>(registrar);
    add_loading<Adapter>(registrar);
    add_waste<Adapter>(registrar);
    add_host_memory<Adapter>(registrar);
    add_growth<Adapter>(registrar);
    add_defragmentation<Adapter>(registrar);
}

}  // namespace ashlar::bench
