// The page of `ashlar compare`.
import assert from "node:assert/strict";
import {formatBytes, formatCount} from "../../tools/report/page/format.js";
import {
  checkHoleColor,
  clickButton,
  countElements,
  getText,
  getTooltipText,
  isInViewport,
  listColumn,
  listTexts,
  locatePoint,
  phoneViewport,
  setQuery,
  tabTo,
} from "./browser.js";
import {
  getComparisonPage,
  getLargeComparisonPage,
  getSpillPage,
  getSweepPage,
  getTwoDevicePage,
  markupName,
} from "./fixtures.js";

const selectTrace = (page, name) => page.select("#selection label:first-child select", name);
const selectAllocator = (page, name) => page.select("#selection label:last-of-type select", name);
const getStatus = page => getText(page, "#map output");
const listAllocators = (page, selector) =>
  page.$$eval(selector, elements => elements.map(element => element.dataset.allocator));
const findResult = (trace, name) => trace.results.find(result => result.algorithm === name);

export function defineComparisonTests(testPage) {
  testPage(
    "the map names its peak, reaches each committed peak, and reports failures",
    getComparisonPage,
    async (page, {traces: [trace]}) => {
      await selectAllocator(page, "linear");
      assert.match(await getStatus(page), /at the peak of live bytes/);
      const sizes = await page.evaluate(
        () => JSON.parse(document.getElementById("data").textContent).traces[0].resources.size,
      );
      assert.equal(
        (await listColumn(page, "#allocations", "Size"))[0],
        formatBytes(sizes.reduce((lhs, rhs) => Math.max(lhs, rhs))),
      );
      for (const {algorithm, peak_committed_bytes: peakBytes} of trace.results) {
        await selectAllocator(page, algorithm);
        await clickButton(page, "#map", "Peak of committed bytes");
        assert((await getStatus(page)).includes(`live of ${formatBytes(peakBytes)}`), algorithm);
      }
      await selectAllocator(page, "dedicated");
      await clickButton(page, "#map", "Peak of live bytes");
      assert(
        (await getStatus(page)).includes(`${formatCount(findResult(trace, "dedicated").failed)} allocations failed`),
      );
      await setQuery(page, "failed");
      assert.deepEqual(new Set(await listColumn(page, "#allocations", "Block")), new Set(["failed"]));
    },
  );

  testPage(
    "the selection survives another trace and a reload, and is marked everywhere",
    getComparisonPage,
    async (page, report) => {
      const columnTitles = await listTexts(page, "#metrics thead th");
      await clickButton(page, "#ranking", "linear");
      await selectTrace(page, "mpv-vulkan");
      await page.reload();
      assert.match(await getStatus(page), /^linear after/);
      assert.deepEqual(await listTexts(page, "#metrics thead th"), columnTitles);
      for (const selector of ["#memory polyline", "#latency polyline", "#pareto circle", "#metrics thead th"])
        assert.deepEqual(await listAllocators(page, `${selector}[aria-current]`), ["linear"], selector);
      assert.match(await getText(page, "#ranking tr[aria-current]"), /linear/);

      const [winner, runnerUp] = report.traces[1].results;
      const conclusion = await getText(page, "#conclusion");
      assert(conclusion.startsWith(`On mpv-vulkan, ${winner.algorithm}`), conclusion);
      const marginPercent = 100 * (runnerUp.mean_committed_bytes / winner.mean_committed_bytes - 1);
      assert(Math.abs(Number(/([\d.]+)% more/.exec(conclusion)[1]) - marginPercent) <= 0.1, conclusion);
    },
  );

  testPage("a click beside the spike shows the peak", getComparisonPage, async page => {
    await selectTrace(page, "mpv-vulkan");
    const [x, y] = await locatePoint(page, "#memory .cursor", 0.5, 0.5);
    for (const distance of [-3, 0, 3]) {
      await page.mouse.click(x + 200, y);
      assert.doesNotMatch(await getStatus(page), /peak of live/);
      await page.mouse.click(x + distance, y);
      assert.match(await getStatus(page), /peak of live/);
    }
  });

  testPage("the tooltip follows the slider", getComparisonPage, async page => {
    await page.focus("input[type=range]");
    const [x, top] = await locatePoint(page, "#blocks canvas", 0.02, 0),
      y = top + 8;
    await page.mouse.move(x, y);
    const oldText = await getTooltipText(page);
    assert.match(oldText, /at offset/);
    await page.keyboard.press("End");
    const newText = await getTooltipText(page);
    await page.mouse.move(x, y + 1);
    assert.notEqual(newText, oldText);
    assert.equal(newText, await getTooltipText(page));
  });

  testPage(
    "the ranking sorts by memory or driver time, and shows the Pareto front",
    getComparisonPage,
    async (page, {ranking}) => {
      const listRankedNames = async () =>
        (await listColumn(page, "#ranking", "Rank")).map(text => text.replace(/^[\d–]+/, ""));
      const sortNames = (rows, key) => rows.toSorted((lhs, rhs) => lhs[key] - rhs[key]).map(row => row.algorithm);
      for (const [title, key] of [
        ["Driver time", "driver_ms"],
        ["Committed / live", "committed_per_live"],
      ]) {
        await clickButton(page, "#ranking thead", title);
        assert.deepEqual(await listRankedNames(), sortNames(ranking, key));
      }
      // In order of driver time, a point is on the front if it uses less memory than all before it.
      let minRatio = Infinity;
      const expectedFront = ranking
        .filter(row => row.failed === 0)
        .sort((lhs, rhs) => lhs.driver_ms - rhs.driver_ms)
        .filter(row => row.committed_per_live < minRatio && (minRatio = row.committed_per_live))
        .map(row => row.algorithm);
      assert.deepEqual(new Set(await listAllocators(page, "#pareto circle.optimal")), new Set(expectedFront));
      await page.mouse.click(...(await locatePoint(page, "#pareto circle[data-allocator=linear]", 0.5, 0.5)));
      assert.match(await getStatus(page), /^linear after/);
    },
  );

  testPage("a trace on several devices is listed once for each", getTwoDevicePage, async (page, {traces}) => {
    assert.deepEqual(
      await listTexts(page, "#selection label:first-child option"),
      traces.map(({device}) => `mpv-vulkan on ${device}`),
    );
  });

  testPage(
    "the ranking shows spilled bytes",
    getSpillPage,
    async (page, {ranking: [{peak_spilled_bytes: spilledBytes}]}) => {
      await checkHoleColor(page, "#ranking");
      assert(spilledBytes >= 4 * 2 ** 30);
      assert.deepEqual(await listColumn(page, "#ranking", "Peak spilled"), [formatBytes(spilledBytes)]);
    },
  );

  testPage("each series of a sweep has its own style, and can be isolated", getSweepPage, async (page, {ranking}) => {
    assert((await getText(page, "header")).includes(markupName));
    const styles = await page.$$eval("#memory polyline", lines =>
      lines.map(line => getComputedStyle(line).stroke + getComputedStyle(line).strokeDasharray),
    );
    assert(ranking.length >= 16);
    assert.equal((await listColumn(page, "#ranking", "Peak spilled"))[0], "0 B", "the column is there without a spill");
    assert.equal(new Set(styles).size, ranking.length);
    await clickButton(page, "#memory .legend", "buddy@16MiB");
    await clickButton(page, "#selection", "Isolate");
    assert.deepEqual(await listAllocators(page, "#memory polyline"), ["buddy@16MiB"]);
  });

  testPage(
    "keys and taps work at 400 px, and the toolbar covers no focused control",
    getComparisonPage,
    async page => {
      await tabTo(page, "#memory .chart");
      await page.keyboard.press("End");
      assert.match(await getTooltipText(page), /^Up to event .*tlsf: /);
      await page.keyboard.press("Enter");
      assert.doesNotMatch(await getStatus(page), /peak of live/);
      await tabTo(page, "#blocks");
      assert.match(await getTooltipText(page), /at offset/);
      await tabTo(page, "#metrics .scroll");
      await tabTo(page, "#selection button", {isBackward: true});

      await page.touchscreen.tap(...(await locatePoint(page, "#latency .chart", 0.5, 0.5)));
      assert.match(await getTooltipText(page), /tlsf: /);
      await page.$eval("#metrics .scroll", element => {
        element.scrollIntoView();
        element.scrollLeft = element.scrollWidth;
      });
      assert(await isInViewport(page, "#metrics th[scope=row]"));
    },
    phoneViewport,
  );

  testPage("a trace of 200,000 live allocations is mapped and searched", getLargeComparisonPage, async page => {
    assert.match(await getStatus(page), /200,000 allocations/);
    await selectAllocator(page, "linear");
    await setQuery(page, "8,191");
    assert.match(await getText(page, "#allocations output"), /^25 matching rows/);
    await page.click("#allocations tbody button");
    assert.match(await getText(page, "#details"), /8,191 B/);
    assert.notEqual(await countElements(page, "#blocks .range-outline"), 0);
  });
}
