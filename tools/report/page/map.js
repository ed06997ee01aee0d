// The map of all blocks, with a strip for each memory type or pool. Arrow keys move the selection.
import {formatOccupancy} from "./blocks.js";
import {createHtml, createKeyListener, setChildren} from "./dom.js";
import {clampNumber, findPartitionPoint} from "./numbers.js";
import {createStripView} from "./strip_view.js";
import {showFocusTooltip} from "./tooltip.js";

/** `stripHandlers` are those of `createStripView`. A key calls `onKeyboardSelect(selection)`. */
export function createBlockMap(stripHandlers, onKeyboardSelect) {
  let blocks = [],
    strips = [],
    selection,
    outline;

  function showSelectionTooltip() {
    if (!outline) return;
    outline.scrollIntoView({block: "nearest"});
    showFocusTooltip(outline, 0, outline.offsetHeight, stripHandlers.describeSelection(selection));
  }

  /** A negative `rangeIndex` counts from the block's end. */
  function selectByIndex(blockIndex, rangeIndex) {
    const block = blocks[clampNumber(blockIndex, 0, blocks.length - 1)];
    if (!block) return;
    onKeyboardSelect({block, range: block.ranges.at(rangeIndex) ?? {offset: 0, size: block.size}});
    showSelectionTooltip();
  }
  const getBlockIndex = () => blocks.indexOf(selection?.block);

  /** `step` is 1 or -1. */
  function selectAdjacentRange(step) {
    const blockIndex = getBlockIndex(),
      ranges = selection?.block.ranges ?? [],
      offset = selection?.range?.offset ?? -1;
    const rangeIndex =
      step > 0
        ? findPartitionPoint(ranges, range => range.offset > offset)
        : findPartitionPoint(ranges, range => range.offset >= offset) - 1;
    if (rangeIndex in ranges) selectByIndex(blockIndex, rangeIndex);
    else if (blockIndex + step in blocks) selectByIndex(blockIndex + step, Math.min(step, 0));
  }

  const element = createHtml("div", {
    id: "blocks",
    tabindex: 0,
    role: "application",
    "aria-label": "Map of blocks. Left and right select an allocation; up and down select a block.",
    keyup: event => event.key === "Tab" && showSelectionTooltip(),
    keydown: createKeyListener({
      ArrowLeft: () => selectAdjacentRange(-1),
      ArrowRight: () => selectAdjacentRange(1),
      ArrowUp: () => selectByIndex(getBlockIndex() - 1, 0),
      ArrowDown: () => selectByIndex(getBlockIndex() + 1, 0),
      Home: () => selectByIndex(0, 0),
      End: () => selectByIndex(blocks.length - 1, -1),
    }),
  });

  /** `scaleBytes` fill `rowCount` rows. */
  function drawBlocks(newBlocks, groupNames, {scaleBytes, rowCount}, matches) {
    blocks = newBlocks;
    const width = element.clientWidth,
      blocksByGroup = Map.groupBy(blocks, block => block.group);
    strips = [];
    setChildren(
      element,
      [...blocksByGroup].map(([group, members]) => {
        const strip = createStripView(stripHandlers);
        strip.drawSpans(
          members.map(block => ({block, offset: 0, size: block.size})),
          width,
          scaleBytes / (width * rowCount),
          matches,
        );
        strips.push(strip);
        return [
          createHtml(
            "h3",
            {},
            createHtml("span", {}, groupNames[group]),
            createHtml("span", {}, formatOccupancy(members)),
          ),
          strip.element,
        ];
      }),
    );
  }

  /** Returns the selection's outline. */
  function markSelection(newSelection) {
    selection = newSelection;
    outline = strips.map(strip => strip.markSelection(selection)).find(Boolean);
    return outline;
  }
  return {element, drawBlocks, markSelection};
}
