// Importing file descriptors and host pointers.
#pragma once

#include "simulated/driver.hpp"

namespace ashlar::tools::simulated {

/// Checks the import in `request`, if any, and sets `info.import_type`. Returns false if its handle is
/// invalid.
bool check_import(Driver& driver, const VkMemoryAllocateInfo& request, MemoryInfo& info);
/// Closes the file descriptor of a successful import.
void consume_import(const VkMemoryAllocateInfo& request);

}  // namespace ashlar::tools::simulated
