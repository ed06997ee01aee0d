#include "command/allocators.hpp"

#include "command/bundled.hpp"

#include <algorithm>

namespace ashlar::tools::command {
namespace {

bool contains_allocator(const std::vector<AllocatorConfiguration>& allocators, const std::string& name) {
    return std::ranges::contains(allocators, name, &AllocatorConfiguration::name);
}

}  // namespace

std::vector<AllocatorConfiguration> select_allocators(const std::vector<std::string>& names,
                                                      const std::vector<std::string>& plugin_files) {
    std::vector<AllocatorConfiguration> known = list_builtin_allocators();
    std::vector<std::string> selected_names = names;
    for (const std::string& file : plugin_files) {
        AllocatorConfiguration allocator = make_plugin_allocator(load_plugin(file));
        if (contains_allocator(known, allocator.name))
            throw std::runtime_error(allocator.plugin->format_name() + ": another allocator has that name");
        selected_names.push_back(allocator.name);
        known.push_back(std::move(allocator));
    }
    // A bundled plug-in is loaded only if it may be needed, and one of `plugin_files` replaces it.
    const auto is_known = [&](const std::string& name) { return contains_allocator(known, name); };
    for (const std::filesystem::path& file : list_bundled_plugins()) {
        if ((names.empty() || !std::ranges::all_of(names, is_known)) && !is_known(file.stem()))
            known.push_back(make_plugin_allocator(load_plugin(file)));
    }
    if (names.empty()) return known;

    std::vector<AllocatorConfiguration> selected;
    for (const std::string& name : selected_names) {
        if (name == "vma" && !is_known(name)) throw std::runtime_error(std::string(missing_vma_hint));
        if (!contains_allocator(selected, name)) selected.push_back(find_allocator(known, name));
    }
    return selected;
}

AllocatorConfiguration select_allocator(const std::optional<std::string>& name,
                                        const std::optional<std::string>& plugin_file) {
    if (!plugin_file) return select_allocators({name.value_or(Policy{}.algorithm.name)}, {}).front();
    AllocatorConfiguration allocator = make_plugin_allocator(load_plugin(*plugin_file));
    if (name && name != allocator.name)
        throw std::runtime_error(allocator.plugin->format_name() +
                                 ": would not run, because the algorithm '" + *name +
                                 "' is selected too; give only one of them");
    return allocator;
}

}  // namespace ashlar::tools::command
