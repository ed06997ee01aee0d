// Links the map, the close-up and the table of allocations through one selection.
import {createAllocationTable} from "./allocation_table.js";
import {
  aliasKind,
  computeBlocks,
  formatBlockName,
  formatOccupancy,
  formatOffset,
  getResourceRange,
  isAlive,
  kindNames,
  slicedBufferKind,
} from "./blocks.js";
import {createCloseup} from "./closeup.js";
import {formatCount, formatExactBytes} from "./format.js";
import {createBlockMap} from "./map.js";
import {findMaxItem} from "./numbers.js";
import {refreshTooltip} from "./tooltip.js";
import {createCard, createColorLabel, createLegend} from "./widgets.js";

const mapNote =
  "Each segment is one memory object. Where allocations are narrower than a pixel, the column is as high " +
  "as they fill it. Select one by click, tap or arrow keys.";

/** The fields are those of `createAllocationTable`. `controls` go above the map. */
export function createExplorer({resources, textFields, numberFields, controls}) {
  let arrangement, snapshot, scale, blockSet, selection;
  /** The user's last choice, which is selected again in each snapshot that has it. */
  let choice = {};

  function describeSelection({block, range}) {
    const blockLine = `${formatBlockName(block)}: ${formatOccupancy([block])}`;
    if (!range) return [blockLine];
    const {resource, kind} = range;
    if (resource === undefined)
      return [
        block.ranges.length ? "Unused" : "Empty block",
        `${formatExactBytes(range.size)} at ${formatOffset(range.offset)}`,
        blockLine,
      ];
    const {size, offset} = getResourceRange(resources, arrangement, resource);
    const [name, ...otherLabels] = textFields.map(({key}) => resources.labels[resources[key][resource]]);
    const attributes = [
      ...otherLabels.map((label, index) => label && `${textFields[index + 1].title}: ${label}`),
      ...numberFields.map(
        ({key, title}) => resources[key][resource] >= 0 && `${title}: ${formatCount(resources[key][resource])}`,
      ),
    ];
    const kindName = kind === slicedBufferKind ? "buffer with slices" : kindNames[kind];
    return [
      createColorLabel(`--kind-${kind}`, name ? `${name}, ${kindName}` : kindName),
      `${formatExactBytes(size)} at ${formatOffset(offset)}`,
      attributes.filter(Boolean).join(" · "),
      blockLine,
    ];
  }

  function findResourceSelection(resource) {
    const block =
      resource !== undefined &&
      isAlive(resources, resource, snapshot) &&
      blockSet.blocksById[arrangement.block[resource]];
    return block ? {block, range: getResourceRange(resources, arrangement, resource)} : undefined;
  }

  /** The chosen resource, or else the chosen block, or else the largest allocation, or else the first block. */
  function findDefaultSelection() {
    const selectBlock = block => block && {block};
    const findLargestRange = () =>
      findMaxItem(
        blockSet.blocks.flatMap(block => block.ranges),
        range => range.size,
      );
    return (
      findResourceSelection(choice.resource) ||
      selectBlock(choice.arrangement === arrangement && blockSet.blocksById[choice.blockId]) ||
      findResourceSelection(findLargestRange()?.resource) ||
      selectBlock(blockSet.blocks[0])
    );
  }

  /** Returns the selection's outline on the map. */
  function drawSelection() {
    closeup.showSelection(selection, arrangement.groups[selection?.block.group], table.getMatches());
    return map.markSelection(selection);
  }

  function selectRange(newSelection) {
    selection = newSelection;
    choice = {arrangement, blockId: selection.block.id, resource: selection.range?.resource};
    table.markResource(choice.resource, true);
    return drawSelection();
  }

  function selectAndReveal(newSelection) {
    if (!newSelection) return; // The allocation failed, so it is in no block.
    selectRange(newSelection);
    closeup.element.scrollIntoView({block: "nearest"});
  }

  function drawMap() {
    map.drawBlocks(blockSet.blocks, arrangement.groups, scale, table.getMatches());
    drawSelection();
    refreshTooltip();
  }

  const stripHandlers = {describeSelection, onSelect: selectAndReveal};
  const map = createBlockMap(stripHandlers, selectRange);
  const closeup = createCloseup(stripHandlers);
  const table = createAllocationTable({
    resources,
    textFields,
    numberFields,
    onMatchesChange: drawMap,
    onSelect: resource => selectAndReveal(findResourceSelection(resource)),
  });
  const kindLabels = [...new Set(resources.kind)]
    .filter(kind => kind !== aliasKind)
    .sort()
    .map(kind => ({color: `--kind-${kind}`, label: kindNames[kind]}));
  const legend = createLegend([
    ...kindLabels,
    {color: "--free", label: "unused"},
    {color: "--empty", label: "empty block"},
  ]);

  /** `scaleBytes` fill the map's nominal height. Returns the result of `computeBlocks`. */
  function showSnapshot(newArrangement, newSnapshot, scaleBytes) {
    scale = {scaleBytes, rowCount: resources.size.length < 1000 ? 7.5 : 13.5};
    if (newArrangement !== arrangement || newSnapshot !== snapshot) {
      [arrangement, snapshot] = [newArrangement, newSnapshot];
      blockSet = computeBlocks(resources, arrangement, snapshot);
      selection = findDefaultSelection();
      table.showSnapshot(arrangement, snapshot);
      table.markResource(selection?.range?.resource, false);
    }
    drawMap();
    return blockSet;
  }

  function revealBlock(id) {
    const outline = selectRange({block: blockSet.blocksById[id]});
    map.element.focus({preventScroll: true});
    outline.scrollIntoView({block: "center"});
  }

  function revealMatches(filters) {
    table.resetFilters(filters);
    table.element.focus({preventScroll: true});
    table.element.scrollIntoView({block: "nearest"});
  }

  const cards = [createCard("map", "Blocks", mapNote, controls, legend, map.element, closeup.element), table.element];
  return {cards, showSnapshot, revealBlock, revealMatches};
}
