// `ashlar record` and its layer, on Lavapipe.
#include "layer/intent.hpp"
#include "sandbox.hpp"
#include "support/catch.hpp"
#include "trace/reader.hpp"

#include <format>

namespace ashlar::tools {
namespace {

// NOLINTNEXTLINE(bugprone-throwing-static-initialization): only std::bad_alloc is possible
const std::string recorded_program = "'" ASHLAR_RECORDED_PROGRAM "' ";

/// A trace's events without their alignments, which are the driver's choice.
std::string format_recorded_events(const std::filesystem::path& file) {
    std::ostringstream text;
    for (const trace::Event& event : trace::load(file).events) {
        if (event.op == trace::Op::free) text << "-" << event.slot << ' ';
        if (event.op == trace::Op::allocate)
            text << name_of(event.kind) << ':' << event.size << ':' << name_of(event.intent) << ' ';
    }
    return text.str();
}

std::vector<std::filesystem::path> list_directories(const Sandbox& sandbox) {
    std::vector<std::filesystem::path> directories(std::filesystem::directory_iterator(sandbox.directory),
                                                   {});
    std::erase_if(directories, [](const std::filesystem::path& each) { return !is_directory(each); });
    return directories;
}

/// The traces that `record` left in its temporary directory.
std::vector<std::filesystem::path> list_other_traces(const Sandbox& sandbox) {
    return {std::filesystem::directory_iterator(list_directories(sandbox).at(0)), {}};
}

/// Records a launcher that starts `commands` in the background. They run once `record` has reaped it.
CommandResult record_after_launcher_exit(const Sandbox& sandbox, const std::string& commands) {
    sandbox.write("launcher.sh",
                  std::format("(while kill -0 $$ 2>/dev/null; do sleep 0.01; done; {}) &", commands));
    return sandbox.run("record -o a.trace -- sh launcher.sh");
}

}  // namespace

TEST_CASE("record traces each way to bind, and nothing that is never bound") {
    const Sandbox sandbox;
    const CommandResult result = sandbox.run("record -o 'a b.trace' -- " + recorded_program + "binds");
    CAPTURE(result.errors);
    REQUIRE(result.exit_code == 0);
    CHECK(format_recorded_events(sandbox.directory / "a b.trace") ==
          "buffer:1024:upload buffer:2048:dynamic buffer:4096:readback image:16384:target "
          "linear-image:16384:dynamic -2 -1 -0 -3 -4 ");
    CHECK(sandbox.read("a b.trace")
              .starts_with("ashlar-trace 1\n# Program: recorded_program\n# Device: llvmpipe"));
    CHECK(contains(result.errors, "a b.trace: 5 allocations in 0 frames, peak 39.0 KiB live"));
    CHECK(list_directories(sandbox).empty());
}

TEST_CASE("record keeps one trace over threads and instances") {
    const Sandbox sandbox;
    REQUIRE(sandbox.run("record -o a.trace -- " + recorded_program + "threads threads").exit_code == 0);
    const trace::Trace recorded = trace::load(sandbox.directory / "a.trace");
    CHECK(std::ranges::count(recorded.events, trace::Op::allocate, &trace::Event::op) == 4000);
    CHECK(recorded.events.size() == 8000);
    CHECK(recorded.slot_count <= 4);
}

TEST_CASE("A program that is killed, or stopped through record, leaves its whole trace") {
    const Sandbox sandbox;
    const bool is_killed = GENERATE(true, false);
    const CommandResult result =
        sandbox.run("record -o a.trace -- " + recorded_program + (is_killed ? "killed" : "stopped"));
    CHECK(result.exit_code == (is_killed ? 1 : 0));
    CHECK(contains(result.errors, "ended on signal 9") == is_killed);
    CHECK(format_recorded_events(sandbox.directory / "a.trace") == "buffer:512:upload ");
}

TEST_CASE("A forked process gets its own trace, without its parent's descriptor or resources") {
    const Sandbox sandbox;
    const CommandResult result = sandbox.run("record -o a.trace -- " + recorded_program + "fork");
    CAPTURE(result.errors);
    REQUIRE(result.exit_code == 0);
    CHECK(format_recorded_events(sandbox.directory / "a.trace") ==
          "buffer:512:upload buffer:4096:upload -1 buffer:4096:upload -1 -0 ");
    const auto others = list_other_traces(sandbox);
    REQUIRE(others.size() == 1);
    CHECK(format_recorded_events(others[0]) == "buffer:1024:upload buffer:2048:upload -1 ");
    CHECK(contains(sandbox.read(others[0]), "# Device: llvmpipe"));
}

TEST_CASE("A child does not deadlock if another thread was in the layer during fork") {
    const Sandbox sandbox;
    REQUIRE(sandbox.run("record -o a.trace -- " + recorded_program + "fork-threads").exit_code == 0);
    const auto others = list_other_traces(sandbox);
    CHECK(others.size() == 20);
    for (const auto& file : others) CHECK(format_recorded_events(file) == "buffer:256:upload -0 ");
}

TEST_CASE("A trace continues after exec, which frees what was live") {
    const Sandbox sandbox;
    const CommandResult result = sandbox.run("record -o a.trace -- " + recorded_program + "exec");
    CAPTURE(result.errors);
    REQUIRE(result.exit_code == 0);
    CHECK(format_recorded_events(sandbox.directory / "a.trace") ==
          "buffer:256:upload buffer:512:upload -0 -1 buffer:1024:upload -1 ");
    CHECK(contains(sandbox.read("a.trace"), "# Program: second_program\n"));
    CHECK(list_directories(sandbox).empty());
}

TEST_CASE("A program that calls _exit leaves its whole trace") {
    const Sandbox sandbox;
    CHECK(sandbox.run("record -o a.trace -- " + recorded_program + "_exit").exit_code == 0);
    CHECK(format_recorded_events(sandbox.directory / "a.trace") == "buffer:512:upload ");
}

TEST_CASE("The layer reopens its trace if the program reuses the descriptor") {
    const Sandbox sandbox;
    CHECK(sandbox.run("record -o a.trace -- " + recorded_program + "replace-descriptor").exit_code == 0);
    CHECK(format_recorded_events(sandbox.directory / "a.trace") == "buffer:512:upload -0 ");
    CHECK(sandbox.read("own.txt").empty());
}

TEST_CASE("Output to a closed standard stream does not go into the trace") {
    const Sandbox sandbox;
    CHECK(sandbox.run("record -o a.trace -- " + recorded_program + "closed-stdout").exit_code == 0);
    CHECK(format_recorded_events(sandbox.directory / "a.trace") == "buffer:512:upload -0 ");
}

TEST_CASE("A write that fails midway gives exit code 1, the cause and a valid partial trace") {
    const Sandbox sandbox;
    const CommandResult result = sandbox.run("record -o a.trace -- " + recorded_program + "file-size-limit");
    CAPTURE(result.errors);
    CHECK(result.exit_code == 1);
    CHECK(contains(result.errors, "incomplete: a trace could not be written: File too large"));
    CHECK_FALSE(contains(result.errors, "signal"));
    CHECK(trace::load(sandbox.directory / "a.trace").events.size() > 100);
}

TEST_CASE("A trace that can't be created gives exit code 1 and the cause") {
    const Sandbox sandbox;
    const bool has_other_trace = GENERATE(false, true);
    sandbox.write("run.sh", recorded_program + "descriptor-limit; " +
                                (has_other_trace ? recorded_program + "binds" : ""));
    const CommandResult result = sandbox.run("record -o a.trace -- sh run.sh");
    CAPTURE(result.errors);
    CHECK(result.exit_code == 1);
    CHECK(contains(result.errors, "incomplete: a trace could not be written: Too many open files"));
    CHECK(exists(sandbox.directory / "a.trace") == has_other_trace);
}

TEST_CASE("If the output's disk is full, record exits with 1 and keeps the trace") {
    const Sandbox sandbox;
    create_symlink(std::filesystem::path("/dev/full"), sandbox.directory / "full");
    const CommandResult result = sandbox.run("record -o full -- " + recorded_program + "binds");
    const auto kept = list_other_traces(sandbox).at(0);
    CHECK(result.exit_code == 1);
    CHECK(contains(result.errors, "No space left on device"));
    CHECK(contains(result.errors, kept.filename().string()));
    CHECK(trace::load(kept).events.size() == 10);
}

TEST_CASE("record waits for a program that outlives its launcher") {
    const Sandbox sandbox;
    const CommandResult result = record_after_launcher_exit(sandbox, "exec " + recorded_program + "threads");
    CAPTURE(result.errors);
    REQUIRE(result.exit_code == 0);
    CHECK(trace::load(sandbox.directory / "a.trace").events.size() == 4000);
    CHECK(list_directories(sandbox).empty());
}

TEST_CASE("record does not wait for a child process that it inherited") {
    const Sandbox sandbox;
    // The child runs until `record` exits, like the reader in bash's `> >(tee log)`.
    sandbox.write("run.sh", std::format("mkfifo pipe; timeout 60 cat pipe || touch timed_out &\n"
                                        "exec '{}' record -o a.trace -- {}binds >pipe",
                                        ASHLAR_COMMAND, recorded_program));
    CHECK(sandbox.run("run.sh", "sh").exit_code == 0);
    CHECK_FALSE(exists(sandbox.directory / "timed_out"));
}

TEST_CASE("A process that outlives its launcher and fails is reported if it wrote a trace") {
    const Sandbox sandbox;
    const CommandResult killed = record_after_launcher_exit(sandbox, "exec " + recorded_program + "killed");
    CHECK(killed.exit_code == 1);
    CHECK(contains(killed.errors, "ended on signal 9"));
    CHECK(format_recorded_events(sandbox.directory / "a.trace") == "buffer:512:upload ");
    CHECK(record_after_launcher_exit(sandbox, recorded_program + "binds; exit 3").exit_code == 0);
}

TEST_CASE("A stop request reaches a program that outlives its launcher") {
    const Sandbox sandbox;
    const CommandResult result = record_after_launcher_exit(
        sandbox, recorded_program + "_exit; trap 'touch stopped; exit' TERM; kill -INT $PPID; " +
                     "for i in $(seq 600); do sleep 0.1; done");
    CHECK(result.exit_code == 0);
    CHECK(exists(sandbox.directory / "stopped"));
    CHECK(format_recorded_events(sandbox.directory / "a.trace") == "buffer:512:upload ");
}

TEST_CASE("A second stop request ends the wait for a process that ignores the first") {
    const Sandbox sandbox;
    const CommandResult result = record_after_launcher_exit(
        sandbox, recorded_program + "_exit; trap 'kill -TERM $PPID' TERM; kill -TERM $PPID; " +
                     "while kill -0 $PPID 2>/dev/null; do sleep 0.01; done");
    CHECK(result.exit_code == 1);
    CHECK(contains(result.errors, "still running"));
    CHECK(format_recorded_events(sandbox.directory / "a.trace") == "buffer:512:upload ");
}

TEST_CASE("record drops a last line that was cut short, and exits with 1") {
    const Sandbox sandbox;
    sandbox.write("cut.sh", R"(printf 'a 0 buffer 64 4 gpu\na 1 buf' >"$ASHLAR_RECORD_DIR/cut.trace")");
    const CommandResult result = sandbox.run("record -o a.trace -- sh cut.sh");
    CHECK(result.exit_code == 1);
    CHECK(contains(result.errors, "incomplete: cut.trace is truncated"));
    CHECK(sandbox.read("a.trace") == "a 0 buffer 64 4 gpu\n");
}

TEST_CASE("Of several processes, record writes the longest trace and keeps the others") {
    const Sandbox sandbox;
    sandbox.write("two.sh", recorded_program + "threads && " + recorded_program + "binds");
    const CommandResult result = sandbox.run("record -o a.trace -- sh two.sh");
    CHECK(trace::load(sandbox.directory / "a.trace").events.size() == 4000);
    const auto directories = list_directories(sandbox);
    REQUIRE(directories.size() == 1);
    CHECK(contains(result.errors, directories[0].filename().string()));
    CHECK(trace::load(std::filesystem::directory_iterator(directories[0])->path()).events.size() == 10);
}

TEST_CASE("A failed recording names the cause, and leaves the output as it was") {
    const std::pair<std::string, std::string> cases[] = {
        {"-o a.trace -- ./absent", "./absent: can't be run: No such file"},
        {"-o a.trace -- true", "nothing was recorded: true bound no Vulkan buffer or image"},
        {"-o a.trace -- false", "nothing was recorded: false exited with status 1"},
        {"-o absent/a.trace -- true", "absent/a.trace: can't be written"},
        {"-o . -- true", "a recording needs the name of a file"},
        {"-o a.trace", "program is required"}};
    const Sandbox sandbox;
    sandbox.write("a.trace", "n\n");
    for (const auto& [arguments, cause] : cases) {
        const CommandResult result = sandbox.run("record " + arguments);
        CAPTURE(arguments, result.errors);
        CHECK(result.exit_code == 2);
        CHECK(contains(result.errors, cause));
        CHECK(sandbox.read("a.trace") == "n\n");
        CHECK(list_directories(sandbox).empty());
    }
}

TEST_CASE("record passes the program's arguments on as they are") {
    CHECK(Sandbox()
              .run("record -o a.trace -- printf '<%s>' '[a,b]' '' -o --help replay -- 'c d' '{}' %% ++")
              .out == "<[a,b]><><-o><--help><replay><--><c d><{}><%%><++>");
}

TEST_CASE("A buffer's intent follows from its usage and the memory type") {
    constexpr VkFlags local = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT,
                      visible = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT;
    constexpr VkFlags source = VK_BUFFER_USAGE_TRANSFER_SRC_BIT, sink = VK_BUFFER_USAGE_TRANSFER_DST_BIT;
    constexpr VkFlags vertex = VK_BUFFER_USAGE_VERTEX_BUFFER_BIT;
    const VkPhysicalDeviceMemoryProperties memory{
        4, {{local}, {visible}, {visible | VK_MEMORY_PROPERTY_HOST_CACHED_BIT}, {local | visible}}};
    const auto intent = [&](VkFlags usage, std::uint32_t allowed, std::uint32_t chosen) {
        return name_of(layer::infer_intent(layer::get_resource_usage(VkBufferCreateInfo{.usage = usage}),
                                           memory, allowed, chosen));
    };
    constexpr std::uint32_t discrete = 0b1111, unified = 0b1100;
    CHECK(intent(source | sink, discrete, 0) == "gpu");
    CHECK(intent(source | sink, discrete, 1) == "upload");
    CHECK(intent(source | sink, discrete, 2) == "readback");
    CHECK(intent(source | sink, unified, 2) == "upload");
    CHECK(intent(source, discrete, 2) == "upload");
    CHECK(intent(sink, discrete, 1) == "readback");
    CHECK(intent(vertex | sink, discrete, 3) == "dynamic");
    CHECK(intent(vertex | sink, unified, 3) == "gpu");
    CHECK(intent(VK_BUFFER_USAGE_STORAGE_BUFFER_BIT, unified, 3) == "gpu");
    CHECK(intent(vertex, unified, 3) == "dynamic");
}

}  // namespace ashlar::tools
