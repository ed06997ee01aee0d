#include "command/sandbox.hpp"
#include "support/catch.hpp"

namespace ashlar::tools {
namespace {

// Greedy puts the two large buffers at offset 0, and needs 7 bytes. The optimum is 5.
// NOLINTNEXTLINE(bugprone-throwing-static-initialization): only std::bad_alloc is possible
const std::string plan_input = "id,lower,upper,size\na,0,1,3\nb,0,2,2\n<c>,1,3,2\nd,2,3,3\n";

TEST_CASE("plan writes the input rows with the offsets of an optimal layout") {
    const Sandbox sandbox;
    sandbox.write("in.csv", plan_input);
    const CommandResult result = sandbox.run("plan in.csv -o out.csv --html out.html");
    CHECK(result.exit_code == 0);
    CHECK(contains(result.out, "Greedy: 7 bytes"));
    CHECK(contains(result.out, "Height: 5 bytes, 0.00% above the lower bound, proven optimal"));
    const std::string rows = sandbox.read("out.csv");
    CAPTURE(rows);
    CHECK((rows == "id,lower,upper,size,offset\na,0,1,3,0\nb,0,2,2,3\n<c>,1,3,2,0\nd,2,3,3,2\n" ||
           rows == "id,lower,upper,size,offset\na,0,1,3,2\nb,0,2,2,0\n<c>,1,3,2,3\nd,2,3,3,0\n"));
    CHECK(contains(sandbox.read("out.html"), "<title>&#60;c&#62;\nsize 2"));
    // An existing offset column is replaced.
    CHECK(sandbox.run("plan out.csv -o -").out == rows);
}

TEST_CASE("plan escapes text that a spreadsheet would evaluate, and keeps negative numbers") {
    const Sandbox sandbox;
    sandbox.write("in.csv", "id,lower,upper,size,@note\n=1+1,-2,-1,4,-x\n");
    const std::string expected = "id,lower,upper,size,'@note,offset\n'=1+1,-2,-1,4,'-x,0\n";
    CHECK(sandbox.run("plan in.csv -o out.csv").exit_code == 0);
    CHECK(sandbox.read("out.csv") == expected);
    CHECK(sandbox.run("plan out.csv -o -").out == expected);
}

TEST_CASE("plan exits with 1 and writes no rows without a layout within the capacity") {
    const Sandbox sandbox;
    sandbox.write("in.csv", plan_input);
    sandbox.write("out.csv", "previous");
    const auto [options, expected] = GENERATE(table<std::string, std::string>(
        {{"--capacity 4", "proven infeasible"}, {"--capacity 5 --time-limit 0", "none is ruled out"}}));
    const CommandResult result = sandbox.run("plan in.csv -o out.csv " + options);
    CHECK(result.exit_code == 1);
    CHECK(contains(result.out, expected));
    CHECK(sandbox.read("out.csv") == "previous");
    CHECK(sandbox.run("plan in.csv --capacity 5 --time-limit 100").exit_code == 0);
}

TEST_CASE("plan claims no unconditional proof for buffers with gaps") {
    const Sandbox sandbox;
    sandbox.write("in.csv", "id,lower,upper,size,gaps\na,0,10,4,2-8\nb,3,7,4,\n");
    const std::string summary = sandbox.run("plan in.csv --capacity 4").out;
    CHECK(contains(summary, "proven optimal if buffers stay live during their gaps"));
    CHECK(contains(summary, "proven infeasible if buffers stay live during their gaps"));
    sandbox.write("in.csv", "id,lower,upper,size,gaps\na,0,10,4,\n");
    CHECK(contains(sandbox.run("plan in.csv").out, "proven optimal\n"));
}

TEST_CASE("plan reads a trace") {
    const Sandbox sandbox;
    sandbox.write("in.txt",
                  "# comment\na 7 buffer 100 64 gpu\na 8 image 10 64 gpu\nf 7\nn\na 7 buffer 64 64 gpu\n");
    CHECK(sandbox.run("plan in.txt -o -").out ==
          "id,lower,upper,size,alignment,offset\n0,0,2,100,64,0\n1,1,5,10,64,128\n2,4,5,64,64,0\n");
}

TEST_CASE("plan rejects invalid input and arguments with exit code 2") {
    const Sandbox sandbox;
    sandbox.write("in.csv", plan_input);
    sandbox.write("bad.csv", plan_input + "e,3,2,1\n");
    const auto [arguments, expected] =
        GENERATE(table<std::string, std::string>({{"bad.csv", "bad.csv:6: the lifetime is empty"},
                                                  {"missing.csv", "missing.csv: cannot open"},
                                                  {"in.csv --capacity 1MB", "--capacity: '1MB'"},
                                                  {"in.csv --time-limit nan", "--time-limit"},
                                                  {"in.csv -o in.csv", "in.csv"},
                                                  {"--html in.csv bad.csv", "in.csv: is named like an input"},
                                                  {"in.csv -o x --html ./x", "both"}}));
    const CommandResult result = sandbox.run("plan " + arguments);
    CAPTURE(result.errors);
    CHECK(result.exit_code == 2);
    CHECK(contains(result.errors, expected));
    CHECK(sandbox.read("in.csv") == plan_input);
}

}  // namespace
}  // namespace ashlar::tools
