// The implementation file of an engine that uses volk. It is compiled with Ashlar's single header, and with
// VMA.
#include <volk.h>

#include "assertions.hpp"

#include <atomic>

static std::atomic<const char*> failed_assertion{""};

const char* ashlar::test::take_failed_assertion() { return failed_assertion.exchange(""); }

#define VMA_ASSERT(condition) ((condition) ? void() : failed_assertion.store(#condition))
#define VMA_STATIC_VULKAN_FUNCTIONS 0
#define ASHLAR_VMA_NATIVE_API
#define VMA_IMPLEMENTATION
#include <vk_mem_alloc.h>
