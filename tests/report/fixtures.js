// Writes the pages under test with build/ashlar, each on first use.
import {execFileSync} from "node:child_process";
import {mkdtempSync, readFileSync, rmSync, writeFileSync} from "node:fs";
import {tmpdir} from "node:os";
import path from "node:path";
import {pathToFileURL} from "node:url";

export const markupName = '<img src=x>"&amp;<!--<script>';
export const largeAllocationCount = 200_000;

const workDirectory = mkdtempSync(path.join(tmpdir(), "ashlar-pages-"));
process.on("exit", () => rmSync(workDirectory, {recursive: true}));

const runAshlar = (...args) =>
  execFileSync(path.join(import.meta.dirname, "../../build/ashlar"), args, {
    cwd: workDirectory,
    encoding: "utf8",
    maxBuffer: Infinity,
  });

function writeInput(name, text) {
  writeFileSync(path.join(workDirectory, name), text);
  return name;
}

/** Returns a function that returns the page's `url`, and the command's JSON `report`. */
function definePage(name, listArguments) {
  let fixture;
  return () =>
    (fixture ??= {
      report: JSON.parse(runAshlar(...listArguments(), "--format", "json", "--html", name)),
      url: pathToFileURL(path.join(workDirectory, name)).href,
    });
}

/** Places `allocations` one after another, with `gapBytes` between them. */
function makeBlock(totalBytes, allocations, gapBytes = 0) {
  let end = -gapBytes;
  return {
    TotalBytes: totalBytes,
    Suballocations: allocations.map(allocation => {
      const offset = end + gapBytes;
      end = offset + allocation.Size;
      return {Type: "BUFFER", Offset: offset, ...allocation};
    }),
  };
}

const writeDump = (name, blocks, dedicatedAllocations = []) =>
  writeInput(
    name,
    JSON.stringify({
      General: {API: "Vulkan", GPU: markupName},
      MemoryInfo: {"Heap 0": {MemoryPools: {"Type 0": {Flags: ["DEVICE_LOCAL"]}}}},
      DefaultPools: {"Type 0": {Blocks: blocks, DedicatedAllocations: dedicatedAllocations}},
      CustomPools: {"Type 0": [{Name: `idle ${markupName}`, Blocks: {}, DedicatedAllocations: []}]},
    }),
  );

/** 64 allocations of 16 bytes share one pixel of a 32 MiB block. */
function writeSampleDump(name, extraSlices) {
  const slices = [{Offset: 4096, Size: 2 ** 20, Name: "quad", Tag: "meshes"}, ...extraSlices];
  return writeDump(
    name,
    {
      0: makeBlock(2 ** 25, [
        ...Array.from({length: 64}, (_, index) => ({Size: 16, Name: `tiny-${index}.`, Tag: "constants"})),
        {Size: 2 ** 23, Type: "IMAGE_OPTIMAL", Name: "rock", Tag: "textures", Origin: "load.cpp:10", Frame: 3},
        {Size: 2 ** 22, Name: "slices", Slices: slices},
      ]),
      7: makeBlock(
        2 ** 26,
        [
          {Size: 2 ** 22, Name: markupName, Tag: markupName, Origin: markupName},
          {Size: 2 ** 21, Name: "__proto__"},
        ],
        2 ** 22,
      ),
    },
    [{Type: "IMAGE_OPTIMAL", Size: 2 ** 24, Name: "sky", Tag: "textures"}],
  );
}

export const getDumpPage = definePage("dump.html", () => ["view", writeSampleDump("dump.json", [])]);
export const getEmptyDumpPage = definePage("empty.html", () => ["view", writeDump("empty.json", {})]);
export const getAliasDumpPage = definePage("aliases.html", () => {
  const aliases = [
    {Offset: 0, Size: 2 ** 22, Name: "depth"},
    {Offset: 2 ** 21, Size: 2 ** 21, Name: "bloom", Tag: "post"},
  ];
  return ["view", writeDump("aliases.json", {0: makeBlock(2 ** 23, [{Size: 2 ** 22, Aliases: aliases}])})];
});
export const getDiffPage = definePage("diff.html", () => [
  "view",
  writeSampleDump("old.json", []),
  "--diff",
  writeSampleDump("new.json", [{Offset: 0, Size: 1234, Origin: "leak.cpp:42", Frame: 17}]),
]);

export const getLargeDumpPage = definePage("large-dump.html", () => {
  const allocations = Array.from({length: largeAllocationCount}, (_, index) => ({
    Size: 256 + ((index * 7919) % 7936),
    Name: `mesh ${index}.`,
    Tag: `tag ${index % 23}`,
    Origin: `file.cpp:${index % 1000}`,
    Frame: index >> 8,
  }));
  const blocks = Array.from({length: 80}, (_, index) =>
    makeBlock(2 ** 24, allocations.slice(index * 2500, (index + 1) * 2500), 64),
  );
  return ["view", writeDump("large.json", {...blocks})];
});

export const getComparisonPage = definePage("comparison.html", () => [
  "compare",
  "minetest-zink",
  "mpv-vulkan",
  "--algorithms",
  "tlsf,buddy,linear,dedicated",
  "--repeats",
  "2",
]);

export const getSweepPage = definePage("sweep.html", () => {
  const trace = writeInput(
    `${markupName}.trace`,
    readFileSync(path.join(import.meta.dirname, "../../data/traces/chromium-angle.trace")),
  );
  return ["compare", trace, "--block-size", "4MiB,16MiB,64MiB", "--repeats", "0"];
});

export const getTwoDevicePage = definePage("two-devices.html", () => [
  "compare",
  "mpv-vulkan",
  "--device",
  "swiftshader,arm-mali-g68",
  "--algorithms",
  "tlsf,buddy",
  "--repeats",
  "0",
]);

/** 20 GiB of images on the default device of 16 GiB. */
export const getSpillPage = definePage("spill.html", () => {
  const lines = Array.from({length: 20}, (_, index) => `a ${index} image ${2 ** 30} 256 gpu\n`);
  return ["compare", writeInput("spill.trace", lines.join("")), "--algorithms", "tlsf", "--repeats", "0"];
});

export const getLargeComparisonPage = definePage("large-comparison.html", () => {
  const lines = Array.from(
    {length: largeAllocationCount},
    (_, index) => `a ${index} buffer ${256 + ((index * 7919) % 7936)} 64 gpu\n`,
  );
  return ["compare", writeInput("large.trace", lines.join("")), "--algorithms", "tlsf,linear", "--repeats", "0"];
});
