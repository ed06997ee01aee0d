#include "emulation/process_log.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <format>
#include <memory>
#include <system_error>

namespace ashlar::tools::emulation {
namespace {

ProcessStatistics& map_new_statistics_file(const std::filesystem::path& directory) {
    std::string path = directory / std::format("{:010}-XXXXXX{}", getpid(), statistics_extension);
    const int descriptor = mkostemps(path.data(), static_cast<int>(statistics_extension.size()), O_CLOEXEC);
    if (descriptor < 0) throw std::system_error(errno, std::generic_category(), path);
    // Without allocated blocks, a full disk would cause SIGBUS at a later write.
    const int allocation_error = posix_fallocate(descriptor, 0, sizeof(ProcessStatistics));
    void* address =
        mmap(nullptr, sizeof(ProcessStatistics), PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    const int error = allocation_error == 0 && address == MAP_FAILED ? errno : allocation_error;
    close(descriptor);
    if (error != 0) throw std::system_error(error, std::generic_category(), path);
    return *static_cast<ProcessStatistics*>(address);
}

std::string format_label(const TrackedObject& object) {
    return object.debug_name.empty() ? std::format("{} {:#x}", object.type_name, object.handle)
                                     : std::format("{} \"{}\"", object.type_name, object.debug_name);
}

}  // namespace

ProcessLog::ProcessLog(const std::filesystem::path& directory)
    : statistics(map_new_statistics_file(directory)) {}

void ProcessLog::detach_from_file() {
    const auto copy = std::make_unique<ProcessStatistics>(statistics);
    if (mmap(&statistics, sizeof statistics, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED,
             -1, 0) != MAP_FAILED)
        statistics = *copy;
}

void ProcessLog::set_debug_name(TrackedObject& object, const char* name) {
    object.debug_name = name ? name : "";
    if (!object.is_in_finding) return;
    for (FindingList* list : {&statistics.violations, &statistics.warnings}) {
        for (Finding& finding : list->first_findings) {
            for (ObjectLabel& label : finding.objects) {
                if (label.id == object.id) label.text.assign(format_label(object));
            }
        }
    }
}

void ProcessLog::add_finding(FindingList& list, std::string_view rule, std::string_view message,
                             std::span<TrackedObject* const> objects) {
    ++list.count;
    Finding added{};
    added.rule.assign(rule);
    added.message.assign(message);
    for (std::size_t index = 0; index < std::min(objects.size(), added.objects.size()); ++index) {
        objects[index]->is_in_finding = true;
        added.objects[index].id = objects[index]->id;
        added.objects[index].text.assign(format_label(*objects[index]));
    }
    for (Finding& finding : list.first_findings) {
        if (finding.count == 0) finding = added;
        if (finding.rule.get_view() == added.rule.get_view() &&
            std::ranges::equal(finding.objects, added.objects, {}, &ObjectLabel::id, &ObjectLabel::id)) {
            ++finding.count;
            return;
        }
    }
}

void ProcessLog::reject_layout(std::string_view reason) {
    if (statistics.rejection.get_view().empty()) statistics.rejection.assign(reason);
}

}  // namespace ashlar::tools::emulation
