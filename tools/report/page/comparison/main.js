// The page of `ashlar compare`.
import {createHtml, drawOnLayoutChange, readPageData, setChildren} from "../dom.js";
import {formatCountedNoun} from "../format.js";
import {refreshTooltip} from "../tooltip.js";
import {createPageHeader} from "../widgets.js";
import {createRanking, formatConclusion} from "./ranking.js";
import {createSelection, markAllocator} from "./selection.js";
import {createSeriesStyles} from "./series.js";
import {createTraceView} from "./trace.js";

function showComparison(data) {
  const {traces} = data,
    styles = createSeriesStyles(data.ranking);
  const selection = createSelection(data, drawComparison);
  const ranking = createRanking(data, styles, selection);
  const traceContainer = createHtml("div", {});
  let traceView, shownTraceIndex;

  function drawComparison() {
    if (shownTraceIndex !== selection.traceIndex) {
      shownTraceIndex = selection.traceIndex;
      // The new cards are empty until they are drawn, and a shorter page would lose its scroll position.
      traceContainer.style.minHeight = `${traceContainer.offsetHeight}px`;
      traceView = createTraceView(data, traces[shownTraceIndex], styles, selection);
      setChildren(traceContainer, traceView.element);
    }
    ranking.drawRanking();
    traceView.drawTrace();
    traceContainer.style.minHeight = "";
    markAllocator(selection.allocator);
    refreshTooltip();
  }

  const subject = traces.length === 1 ? traces[0].trace : formatCountedNoun(traces.length, "trace");
  setChildren(
    document.querySelector("main"),
    createPageHeader(
      formatConclusion(data.ranking) ?? "Allocators compared",
      `${formatCountedNoun(data.ranking.length, "allocator")} on ${subject}. Device: ${data.device}.`,
    ),
    ranking.cards,
    selection.toolbar,
    traceContainer,
  );
  drawOnLayoutChange(drawComparison);
}

showComparison(readPageData());
