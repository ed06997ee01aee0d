#pragma once

#include "harness/suite.hpp"

namespace ashlar::bench {

inline constexpr const char* native_adapter_name = "native";
/// Ashlar through its own vk_mem_alloc.h.
inline constexpr const char* drop_in_adapter_name = "drop-in";
inline constexpr const char* vma_adapter_name = "VMA";

// The names of the end-to-end cases start with one of these.
inline constexpr const char* real_replay_prefix = "real-replay/";
inline constexpr const char* model_replay_prefix = "model-replay/";

// Each registers all cases of one adapter. The last two are one source file, compiled twice.
void register_native_cases(const CaseRegistrar& registrar);
void register_drop_in_cases(const CaseRegistrar& registrar);
void register_vma_cases(const CaseRegistrar& registrar);

// Features of the native API only, each with the baseline that it replaces.

void register_aliasing_cases(Suite& suite);
void register_defragmenter_step_cases(Suite& suite);
inline constexpr const char* per_move_copy_adapter_name = "a command each";
inline constexpr const char* copy_regions_adapter_name = "vkCmdCopyBuffer";
void register_gpu_copy_cases(Suite& suite);
inline constexpr const char* bare_copy_adapter_name = "memcpy and copy";
void register_streaming_cases(Suite& suite);
void register_vma_streaming_cases(const CaseRegistrar& registrar);
void register_residency_cases(Suite& suite);
void register_real_residency_cases(Suite& suite);
void register_vma_residency_cases(const CaseRegistrar& registrar);

}  // namespace ashlar::bench
