#pragma once

namespace ashlar::test {

/// Returns and clears the text of the last failed VMA_ASSERT, or returns "".
const char* take_failed_assertion();

}  // namespace ashlar::test
