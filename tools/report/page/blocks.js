// The blocks at one snapshot. `resources` and `arrangement` are the columns that page.cpp writes.
// A range is {resource, offset, size, kind}: an allocation, a slice, or a part of a buffer between its slices.
// A gap is a range without `resource` and `kind`.
import {formatBytes, formatCount, formatCountedNoun, formatShare} from "./format.js";
import {computeSum, findMaxItem, findPartitionPoint} from "./numbers.js";

/** By MapKind. */
export const kindNames = [
  "buffer",
  "optimal image",
  "linear image",
  "other",
  "slice",
  "buffer outside its slices",
  "alias",
];
export const sliceKind = 4;
export const slicedBufferKind = 5;
export const aliasKind = 6;

/** Columns without lifetimes belong to a dump, which has one snapshot. */
export const isAlive = (columns, index, snapshot) =>
  !columns.first || (columns.first[index] <= snapshot && snapshot < columns.end[index]);
export const getRangeEnd = range => range.offset + range.size;
export const sumSizes = items => computeSum(items.map(item => item.size));

/** By block id: its key in the dump, or else its index within its memory type. */
export function listBlockNames({groups, blocks}) {
  const counts = groups.map(() => 0);
  return blocks.key?.map(key => key || "dedicated") ?? blocks.group.map(group => String(counts[group]++));
}

export const getResourceRange = (resources, arrangement, resource) => ({
  resource,
  offset: arrangement.offset[resource],
  size: resources.size[resource],
  kind: resources.kind[resource],
});

/** Replaces each sliced buffer by its parts between the slices, so that no ranges overlap. */
function splitSlicedBuffers(ranges) {
  const result = [];
  for (const range of ranges) {
    if (range.kind !== sliceKind) {
      result.push(range);
      continue;
    }
    const remainder = result.pop(),
      end = getRangeEnd(range);
    const parts = [
      {...remainder, size: range.offset - remainder.offset},
      range,
      {...remainder, offset: end, size: getRangeEnd(remainder) - end},
    ];
    result.push(...parts.filter(part => part.size > 0));
  }
  return result;
}

/** Returns the live `blocks` in map order, `blocksById`, and the `failedCount` of allocations that would be live. */
export function computeBlocks(resources, arrangement, snapshot) {
  const names = listBlockNames(arrangement);
  const blocksById = arrangement.blocks.size.map(
    (size, id) =>
      isAlive(arrangement.blocks, id, snapshot) && {
        id,
        size,
        name: names[id],
        group: arrangement.blocks.group[id],
        liveBytes: 0,
        allocationCount: 0,
        ranges: [],
      },
  );
  let failedCount = 0;
  arrangement.block.forEach((id, resource) => {
    // Aliases overlap, so the map shows one only as the selection's outline.
    if (!isAlive(resources, resource, snapshot) || resources.kind[resource] === aliasKind) return;
    if (id < 0) return ++failedCount;
    const block = blocksById[id],
      range = getResourceRange(resources, arrangement, resource);
    block.ranges.push(range);
    if (range.kind === sliceKind) return;
    block.liveBytes += range.size;
    ++block.allocationCount;
  });
  const blocks = blocksById.filter(Boolean).sort((lhs, rhs) => lhs.group - rhs.group);
  for (const block of blocks)
    block.ranges = splitSlicedBuffers(block.ranges.sort((lhs, rhs) => lhs.offset - rhs.offset));
  return {blocks, blocksById, failedCount};
}

/** The indices [first, end) of the ranges that intersect the bytes [from, to) of `block`. */
export const findRangeIndices = ({ranges}, from, to) => [
  findPartitionPoint(ranges, range => getRangeEnd(range) > from),
  findPartitionPoint(ranges, range => range.offset >= to),
];

/** Returns the largest `range` that intersects [from, to), or else the gap there, and the `rangeCount`. */
export function pickRange(block, from, to) {
  const [first, end] = findRangeIndices(block, from, to),
    {ranges} = block;
  if (first < end) return {range: findMaxItem(ranges.slice(first, end), range => range.size), rangeCount: end - first};
  const offset = first > 0 ? getRangeEnd(ranges[first - 1]) : 0;
  return {range: {offset, size: (ranges[first]?.offset ?? block.size) - offset}, rangeCount: 0};
}

export const formatBlockName = ({name}) => (name === "dedicated" ? "Dedicated memory" : `Block ${name}`);

export function formatOccupancy(blocks) {
  const liveBytes = computeSum(blocks.map(block => block.liveBytes)),
    committedBytes = sumSizes(blocks);
  return (
    `${formatCountedNoun(computeSum(blocks.map(block => block.allocationCount)), "allocation")}, ` +
    `${formatBytes(liveBytes)} live of ${formatBytes(committedBytes)} (${formatShare(liveBytes / committedBytes || 0)})`
  );
}

export const formatOffset = offset => `offset ${formatCount(offset)}`;
