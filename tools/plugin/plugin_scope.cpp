#include "plugin/plugin_scope.hpp"

#include "contract/checked_placement.hpp"
#include "support/text_table.hpp"
#include "trace/line_reader.hpp"

#include <unistd.h>

#include <atomic>
#include <mutex>
#include <utility>

namespace ashlar::tools {
namespace {

thread_local const PluginScope* current_scope = nullptr;

constexpr std::pair<int, std::string_view> fatal_signals[] = {{SIGSEGV, "crashed with SIGSEGV"},
                                                              {SIGBUS, "crashed with SIGBUS"},
                                                              {SIGFPE, "crashed with SIGFPE"},
                                                              {SIGILL, "crashed with SIGILL"},
                                                              {SIGABRT, "crashed with SIGABRT"}};

void on_fatal_signal(int number) {
    for (const auto& [fatal_number, cause] : fatal_signals) {
        if (current_scope && number == fatal_number) fail_plugin(cause);
    }
    std::signal(number, SIG_DFL);
    std::raise(number);
}

void install_signal_handlers() {
    struct sigaction action{};
    action.sa_handler = on_fatal_signal;
    action.sa_flags = SA_ONSTACK;
    for (const auto& [number, cause] : fatal_signals) sigaction(number, &action, nullptr);
}

void report_plugin_violation(const std::string& violation) {
    fail_plugin(escape_control_characters(violation) +
                ". `ashlar check-algorithm` finds a short failing sequence");
}

Owned<Placement> create_checked_placement(const HostMemory& host) {
    const plugin::Descriptor& descriptor = current_scope->plugin->descriptor;
    Owned<Placement> inner;
    // Unwinding through the library would leave its mutex locked.
    try {
        inner = descriptor.algorithm->create(host);
    } catch (const std::exception& error) {
        report_plugin_violation(std::string("the constructor threw an exception: ") + error.what());
    } catch (...) {
        report_plugin_violation("the constructor threw an exception that is not a std::exception");
    }
    if (!inner) return inner;
    return make_owned<contract::CheckedPlacement>(
        host, std::move(inner), contract::Reporter{report_plugin_violation, descriptor.get_message});
}

}  // namespace

PluginScope::PluginScope(const Plugin* scoped_plugin)
    : plugin(scoped_plugin),
      message_prefix(plugin ? "ashlar: " + escape_control_characters(plugin->format_name()) + ": " : ""),
      outer_scope_(current_scope) {
    if (!plugin) return;
    static std::once_flag has_handlers;
    std::call_once(has_handlers, install_signal_handlers);
    signal_stack_.resize(64 * kib);
    const stack_t stack{.ss_sp = signal_stack_.data(), .ss_size = signal_stack_.size()};
    sigaltstack(&stack, &outer_signal_stack_);
    current_scope = this;
}

PluginScope::~PluginScope() {
    if (plugin) sigaltstack(&outer_signal_stack_, nullptr);
    current_scope = outer_scope_;
}

void run_in_plugin_scope(const Plugin* plugin, const std::function<void()>& function) {
    if (!plugin) return function();
    const PluginScope scope(plugin);
    try {
        function();
    } catch (const trace::ReadError&) {
        throw;
    } catch (const std::exception& error) {
        throw std::runtime_error(plugin->format_name() + ": " + error.what());
    } catch (...) {
        throw std::runtime_error(plugin->format_name() + ": threw an exception that is not a std::exception");
    }
}

void fail_plugin(std::string_view cause) {
    // Several threads may fail at once, and only the first one prints.
    static std::atomic_flag is_failing;
    while (is_failing.test_and_set()) pause();
    for (const std::string_view text : {std::string_view(current_scope->message_prefix), cause, {"\n"}}) {
        if (write(STDERR_FILENO, text.data(), text.size()) < 0) break;
    }
    _exit(2);
}

Algorithm make_checked_algorithm(const Plugin& plugin) {
    Algorithm algorithm = *plugin.descriptor.algorithm;
    algorithm.create = create_checked_placement;
    return algorithm;
}

}  // namespace ashlar::tools
