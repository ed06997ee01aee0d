#include "command/sweep_inputs.hpp"

#include "command/bundled.hpp"
#include "command/open_device.hpp"
#include "command/output_file.hpp"
#include "trace/reader.hpp"
#include "trace/transforms.hpp"
#include "trace/workloads.hpp"

#include <openssl/evp.h>

#include <format>
#include <fstream>
#include <ranges>
#include <sstream>

namespace ashlar::tools::command {
namespace {

std::string compute_sha256(std::istream&& stream) {
    const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
    if (!EVP_DigestInit(context.get(), EVP_sha256())) throw std::runtime_error("OpenSSL provides no SHA-256");
    for (std::array<char, 65536> chunk{}; stream.read(chunk.data(), chunk.size()).gcount() > 0;)
        EVP_DigestUpdate(context.get(), chunk.data(), static_cast<std::size_t>(stream.gcount()));
    std::array<unsigned char, 32> digest{};
    EVP_DigestFinal(context.get(), digest.data(), nullptr);
    std::string text;
    for (const unsigned byte : digest) text += std::format("{:02x}", byte);
    return text;
}

bool is_existing_path(const std::string& argument) {
    std::error_code ignored;
    return std::filesystem::exists(argument, ignored);
}

/// Such as "frames" or "small-1000". `trace::generate` checks the rest of the name.
bool is_workload(const std::string& argument) {
    if (argument.find_first_of("./") != std::string::npos || is_existing_path(argument)) return false;
    return std::ranges::any_of(
        std::views::split(trace::workload_names, std::string_view(", ")), [&](const auto& item) {
            const std::string_view pattern(item);
            return pattern.ends_with("-N") ? argument.starts_with(pattern.substr(0, pattern.size() - 1))
                                           : argument == pattern;
        });
}

std::vector<std::string> split_device_lists(const std::vector<std::string>& arguments) {
    std::vector<std::string> names;
    for (const std::string& argument : arguments) {
        // A file's name may contain a comma.
        for (const auto& item : std::views::split(argument, is_existing_path(argument) ? '\0' : ',')) {
            if (const std::string name(item.begin(), item.end()); !std::ranges::contains(names, name))
                names.push_back(name);
        }
    }
    return names;
}

}  // namespace

std::vector<TraceSource> resolve_trace_sources(const std::vector<std::string>& arguments) {
    // A duplicate would have double weight in the ranking.
    std::vector<TraceSource> sources;
    std::vector<std::filesystem::path> files;
    for (const std::string& argument : arguments) {
        if (is_workload(argument)) {
            const auto is_equal = [&](const TraceSource& source) {
                return !source.file && source.name == argument;
            };
            if (std::ranges::none_of(sources, is_equal)) sources.push_back({argument});
        } else if (const std::filesystem::path file = find_trace(argument);
                   !contains_equivalent_path(file, files)) {
            sources.push_back({file.stem(), files.emplace_back(file)});
        }
    }
    const std::vector<TraceSource> by_stem = sources;
    for (TraceSource& source : sources) {
        if (source.file && std::ranges::count(by_stem, source.name, &TraceSource::name) > 1)
            source.name = *source.file;
    }
    return sources;
}

compare::SweepTrace load_sweep_trace(const TraceSource& source, bool desktop_alignments) {
    const auto load_seed = [=](std::uint64_t seed) {
        trace::Trace trace =
            without_uses(source.file ? trace::load(*source.file) : trace::generate(source.name, seed));
        return desktop_alignments ? with_desktop_alignments(std::move(trace)) : std::move(trace);
    };
    compare::SweepTrace result{source.name, std::make_shared<const trace::Trace>(load_seed(1))};
    if (!source.file) result.generate = load_seed;
    return result;
}

std::vector<compare::SweepDevice> load_sweep_devices(const std::vector<std::string>& arguments,
                                                     std::vector<compare::Input>& inputs) {
    std::vector<compare::SweepDevice> devices;
    for (const std::string& name : split_device_lists(arguments)) {
        const DeviceLayout layout = load_device_layout(name);
        const bool is_name_taken = std::ranges::contains(devices, layout.name, &compare::SweepDevice::name);
        devices.push_back({is_name_taken ? std::format("{} ({})", layout.name, name) : layout.name,
                           compare::to_zero_cost_options(layout)});
        inputs.push_back({"device", name, compute_sha256(std::istringstream(serialize_layout(layout)))});
    }
    if (devices.empty()) devices.emplace_back();
    return devices;
}

std::optional<std::string> compute_file_sha256(const std::filesystem::path& file) {
    if (!is_regular_file(file)) return std::nullopt;
    return compute_sha256(std::ifstream(file, std::ios::binary));
}

}  // namespace ashlar::tools::command
