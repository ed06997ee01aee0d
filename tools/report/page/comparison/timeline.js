// The explorer of one trace, with the controls that choose its snapshot.
import {formatOccupancy, isAlive} from "../blocks.js";
import {createHtml, setChildren} from "../dom.js";
import {createExplorer} from "../explorer.js";
import {formatCount, formatCountedNoun} from "../format.js";
import {computeSum, findMaxItem, listIndices} from "../numbers.js";
import {createButton, createCard} from "../widgets.js";

const sumAliveSizes = (columns, snapshot) =>
  computeSum(columns.size.filter((_, index) => isAlive(columns, index, snapshot)));

/**
 * Returns the `cards`, `showResult(result)` and `seekPosition(position, tolerance)`. Positions run from 0 to 1 over the
 * events, and `onSeek(position)` reports the snapshot's.
 */
export function createTimeline(trace, onSeek) {
  const {moments: snapshots, results} = trace;
  if (snapshots.length === 0)
    return {
      cards: createCard("map", "Blocks", "Too many allocations are live at once to draw them."),
      showResult() {},
      seekPosition() {},
    };
  let result;
  const findSnapshot = eventCount => snapshots.findIndex(({events}) => events === eventCount);
  const livePeak = findSnapshot(trace.peak_event);
  const getCommittedPeak = () => findSnapshot(result.peak_committed_event);

  const slider = createHtml("input", {
    type: "range",
    max: snapshots.length - 1,
    value: livePeak,
    autocomplete: "off",
    "aria-label": "Snapshot",
    input: drawSnapshot,
  });
  const committedPeakButton = createButton("Peak of committed bytes", () => seekSnapshot(getCommittedPeak()));
  const status = createHtml("output", {});
  const resources = {...trace.resources, event: trace.resources.birth.map(index => index + 1)};
  const explorer = createExplorer({
    resources,
    textFields: [{key: "label", title: "Intent"}],
    numberFields: [{key: "event", title: "Created by event"}],
    controls: [
      createHtml(
        "div",
        {class: "toolbar"},
        createButton("Peak of live bytes", () => seekSnapshot(livePeak)),
        committedPeakButton,
      ),
      slider,
      status,
    ],
  });
  // One scale makes the allocators comparable by eye, except for one that would take many screens.
  const medianPeakBytes = results
    .map(each => each.peak_committed_bytes)
    .sort((lhs, rhs) => lhs - rhs)
    .at(results.length >> 1);

  function drawSnapshot() {
    const index = slider.valueAsNumber,
      {events, frames} = snapshots[index];
    const {blocks, failedCount} = explorer.showSnapshot(
      result.arrangement,
      index,
      Math.max(medianPeakBytes, result.peak_committed_bytes / 3),
    );
    const peaks = [index === livePeak && "live", index === getCommittedPeak() && "committed"].filter(Boolean);
    slider.ariaValueText = `${formatCountedNoun(events, "event")} and ${formatCountedNoun(frames, "frame")}`;
    setChildren(
      status,
      `${result.algorithm} after ${slider.ariaValueText}${peaks.length ? `, at the peak of ${peaks.join(" and ")} bytes` : ""}: ` +
        `${formatCountedNoun(blocks.length, "memory object")}, ${formatOccupancy(blocks)}.`,
      result.failed > 0 &&
        createHtml(
          "span",
          {class: "bad"},
          ` ${formatCountedNoun(result.failed, "allocation")} failed; ` +
            `the map lacks the ${formatCount(failedCount)} that would be live now.`,
        ),
    );
    committedPeakButton.hidden = getCommittedPeak() < 0;
    onSeek(events / trace.events);
  }

  function seekSnapshot(index) {
    slider.value = index;
    drawSnapshot();
  }

  /** Chooses the highest snapshot within `tolerance`, so that a click near a spike shows the spike. */
  function seekPosition(position, tolerance) {
    const getDistance = index => Math.abs(snapshots[index].events / trace.events - position),
      indices = listIndices(snapshots.length);
    const computeHeight = index => sumAliveSizes(resources, index) + sumAliveSizes(result.arrangement.blocks, index);
    seekSnapshot(
      findMaxItem(
        indices.filter(index => getDistance(index) <= tolerance),
        computeHeight,
      ) ?? findMaxItem(indices, index => -getDistance(index)),
    );
  }

  function showResult(newResult) {
    result = newResult;
    drawSnapshot();
  }
  return {cards: explorer.cards, showResult, seekPosition};
}
