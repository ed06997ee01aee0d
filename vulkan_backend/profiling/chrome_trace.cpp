#include <ashlar/chrome_trace.hpp>

#include "vulkan_backend/context/report_writer.hpp"
#include "vulkan_backend/diagnostics/json_writer.hpp"

#include <cstring>
#include <mutex>

namespace ashlar {
namespace detail {

struct CounterSample {
    std::uint64_t nanoseconds = 0;
    std::uint64_t bytes = 0;
};

struct TraceCounter {
    Owned<char> name;  // null until its first change
    CounterSample last;
    // The interval that is not yet written.
    bool is_pending = false;
    std::uint64_t interval_start = 0;
    CounterSample peak;
};

struct TagCounter {
    Owned<char> tag_name;
    TraceCounter counter;
};

/// Live or committed bytes.
struct HeapCounters {
    const char* name;
    TraceCounter total;
    std::array<TraceCounter, VK_MAX_MEMORY_HEAPS> heaps;
};

}  // namespace detail

using detail::HeapCounters;
using detail::TagCounter;
using detail::TraceCounter;

namespace {

/// Slices must nest within a thread, so each thread has its own number.
std::uint32_t get_trace_thread_id() {
    static std::atomic<std::uint32_t> thread_count{0};
    static thread_local const std::uint32_t thread_id = ++thread_count;
    return thread_id;
}

}  // namespace

class ChromeTraceRecorder::State {
public:
    explicit State(const ChromeTraceOptions& options)
        : options_(options), json_(options.host_memory), tags_(options.host_memory) {
        live_.total.name = format_name(live_.name);
        committed_.total.name = format_name(committed_.name);
        begin_recording();
    }

    const HostMemory& get_host() const { return options_.host_memory; }
    bool has_all_counters() const { return has_all_counters_; }

    void record_event(const Event& event) {
        const std::lock_guard guard(mutex_);
        update_time();
        // Unsigned arithmetic wraps, so a negated size subtracts.
        const std::uint64_t added = event.size;
        const std::uint64_t removed = 0 - event.size;
        switch (event.type) {
            case EventType::allocate:
            case EventType::free:
                add_to_heap(event.object_type, event.location,
                            event.type == EventType::free ? removed : added);
                add_to_tag(event.tag, event.type == EventType::free ? removed : added);
                break;
            case EventType::migrate:
                add_to_heap(event.object_type, event.previous_location, removed, false);
                add_to_heap(event.object_type, event.location, added, false);
                break;
            case EventType::retag:
                add_to_tag(event.previous_tag, removed);
                add_to_tag(event.tag, added);
                break;
            case EventType::frame:
                write_frame(event);
                break;
            case EventType::driver_call:
                write_driver_call(event);
                break;
            case EventType::move:
            case EventType::rename:
                break;
        }
    }

    Result<Owned<char>> take_json() {
        const std::lock_guard guard(mutex_);
        for_each_counter([&](TraceCounter& counter) { flush_counter(counter); });
        json_.close(']');
        json_.close('}');
        Result<Owned<char>> text = std::exchange(json_, detail::JsonWriter(get_host())).finish();
        begin_recording();
        if (!has_all_counters_) return Error::out_of_host_memory;
        return text;
    }

private:
    void update_time() { now_ = detail::read_event_clock() - start_nanoseconds_; }

    template <class... Parts>
    Owned<char> format_name(const Parts&... parts) {
        detail::ReportWriter name(get_host());
        name.write(parts...);
        Owned<char> text = *name.finish();
        has_all_counters_ = has_all_counters_ && text;
        return text;
    }

    template <class Visit>
    void for_each_counter(const Visit& visit) {
        for (HeapCounters* counters : {&live_, &committed_}) {
            visit(counters->total);
            for (TraceCounter& counter : counters->heaps) visit(counter);
        }
        for (TagCounter& tag : tags_) visit(tag.counter);
    }

    /// Each recording starts with the current value of every counter.
    void begin_recording() {
        update_time();
        json_.open('{');
        json_.write_key("traceEvents").open('[');
        for_each_counter(
            [&](const TraceCounter& counter) { write_sample(counter, {now_, counter.last.bytes}); });
    }

    /// As in `Usage`, lazily allocated memory is neither live nor committed.
    void add_to_heap(ObjectType object_type, const MemoryLocation& location, std::uint64_t bytes,
                     bool changes_total = true) {
        if (object_type != ObjectType::block && object_type != ObjectType::allocation) return;
        if ((location.memory_flags & VK_MEMORY_PROPERTY_LAZILY_ALLOCATED_BIT) != 0) return;
        HeapCounters& counters = object_type == ObjectType::block ? committed_ : live_;
        TraceCounter& counter = counters.heaps[location.heap];
        if (!counter.name) counter.name = format_name("heap_", location.heap, "_", counters.name);
        add_to_counter(counter, bytes);
        if (changes_total) add_to_counter(counters.total, bytes);
    }

    void add_to_tag(Tag tag, std::uint64_t bytes) {
        if (!tag || !has_all_counters_) return;
        for (TagCounter& known : tags_) {
            if (std::strcmp(known.tag_name.get(), tag.get_name()) == 0)
                return add_to_counter(known.counter, bytes);
        }
        TagCounter added{format_name(tag.get_name()), {format_name("tag_", tag.get_name(), "_bytes")}};
        add_to_counter(added.counter, bytes);
        has_all_counters_ = has_all_counters_ && tags_.push_back(std::move(added));
    }

    void add_to_counter(TraceCounter& counter, std::uint64_t bytes) {
        if (now_ - counter.interval_start >= options_.sample_interval_nanoseconds) flush_counter(counter);
        counter.last = {now_, counter.last.bytes + bytes};
        const bool starts_interval = !std::exchange(counter.is_pending, true);
        if (starts_interval) counter.interval_start = now_;
        if (starts_interval || counter.last.bytes > counter.peak.bytes) counter.peak = counter.last;
    }

    void flush_counter(TraceCounter& counter) {
        if (!std::exchange(counter.is_pending, false)) return;
        if (counter.peak.bytes != counter.last.bytes) write_sample(counter, counter.peak);
        write_sample(counter, counter.last);
    }

    void begin_trace_event(const char* phase, const char* name, std::uint64_t nanoseconds) {
        json_.open('{');
        json_.write_key("ph").write_string(phase);
        json_.write_key("name").write_string(name);
        json_.write_key("pid").write_number(1);
        json_.write_key("tid").write_number(*phase == 'C' ? 0 : get_trace_thread_id());
        json_.write_key("ts").write_thousandths(nanoseconds);
    }

    void end_trace_event() {
        json_.close('}');  // of "args"
        json_.close('}');
    }

    /// Tracy's importer names a plot by the key alone, and formats it as memory if it ends in "_bytes".
    void write_sample(const TraceCounter& counter, detail::CounterSample sample) {
        if (!counter.name) return;
        begin_trace_event("C", counter.name.get(), sample.nanoseconds);
        json_.write_key("args").open('{');
        json_.write_escaped_key(counter.name.get()).write_number(sample.bytes);
        end_trace_event();
    }

    void write_frame(const Event& event) {
        begin_trace_event("i", "frame", now_);
        json_.write_key("args").open('{');
        json_.write_key("frame").write_number(event.frame);
        end_trace_event();
    }

    void write_driver_call(const Event& event) {
        begin_trace_event("X", event.name, saturating_sub(now_, event.duration_nanoseconds));
        json_.write_key("dur").write_thousandths(event.duration_nanoseconds);
        json_.write_key("args").open('{');
        json_.write_key("size").write_number(event.size);
        json_.write_key("heap").write_number(event.location.heap);
        json_.write_key("result").write_string(event.result == VK_SUCCESS ? "success" : "failure");
        end_trace_event();
    }

    const ChromeTraceOptions options_;
    const std::uint64_t start_nanoseconds_ = detail::read_event_clock();
    std::mutex mutex_;       // guards the rest
    std::uint64_t now_ = 0;  // nanoseconds since `start_nanoseconds_`
    detail::JsonWriter json_;
    HeapCounters live_{"live_bytes"};
    HeapCounters committed_{"committed_bytes"};
    HostArray<TagCounter> tags_;
    bool has_all_counters_ = true;  // false once host memory has run out for one
};

void ChromeTraceRecorder::StateDeleter::operator()(State* state) const { state->get_host().destroy(state); }

Result<ChromeTraceRecorder> ChromeTraceRecorder::create(const ChromeTraceOptions& options) {
    ChromeTraceRecorder recorder;
    recorder.state_.reset(options.host_memory.create<State>(options));
    if (!recorder.state_ || !recorder.state_->has_all_counters()) return Error::out_of_host_memory;
    return recorder;
}

EventListener ChromeTraceRecorder::get_listener() const {
    if (!state_) return {};
    return {state_.get(),
            [](void* state, const Event& event) { static_cast<State*>(state)->record_event(event); }};
}

Result<Owned<char>> ChromeTraceRecorder::take_json() {
    if (!state_) return Error::not_allocated;
    return state_->take_json();
}

}  // namespace ashlar
