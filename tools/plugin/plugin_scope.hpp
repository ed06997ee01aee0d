// Attributes crashes and contract violations to the plug-in that a thread is running.
#pragma once

#include "plugin/plugin_loader.hpp"

#include <csignal>
#include <functional>
#include <vector>

namespace ashlar::tools {

/// While it exists, a fatal signal on this thread ends the process like `fail_plugin`. With null it does
/// nothing.
class PluginScope {
public:
    explicit PluginScope(const Plugin* scoped_plugin);
    PluginScope(const PluginScope&) = delete;
    PluginScope& operator=(const PluginScope&) = delete;
    ~PluginScope();

    const Plugin* const plugin;
    /// Formatted in advance, since a signal handler can't allocate.
    const std::string message_prefix;

private:
    const PluginScope* outer_scope_;
    std::vector<char> signal_stack_;  ///< Lets the handler run after a stack overflow.
    stack_t outer_signal_stack_{};
};

/// Calls `function` in a `PluginScope`, and adds the plug-in's name to an exception, unless it is a trace's
/// `ReadError`.
void run_in_plugin_scope(const Plugin* plugin, const std::function<void()>& function);

/// Prints the current scope's plug-in and `cause`, and exits with status 2. It does not throw, because the
/// library between the command and the plug-in is compiled without exceptions.
[[noreturn]] void fail_plugin(std::string_view cause);

/// The plug-in's algorithm, with each result checked against the contract. Create its placements in a
/// `PluginScope`.
Algorithm make_checked_algorithm(const Plugin& plugin);

}  // namespace ashlar::tools
