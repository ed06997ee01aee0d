// The inline definitions of `ListedPlacement`, for the sources of an algorithm.
#pragma once

#include <ashlar/detail/free_lists.hpp>
#include <ashlar/detail/split_and_merge.hpp>
