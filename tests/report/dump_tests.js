// The page of `ashlar view`.
import assert from "node:assert/strict";
import {
  checkHoleColor,
  clickButton,
  countElements,
  findButton,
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
  getAliasDumpPage,
  getDiffPage,
  getDumpPage,
  getEmptyDumpPage,
  getLargeDumpPage,
  markupName,
} from "./fixtures.js";

const listNames = page => listColumn(page, "#allocations", "Name");

/** The name of the CSS variable whose color is painted at a viewport point of the map. */
const getPaintedColor = (page, point) =>
  page.$eval(
    "#blocks canvas",
    (canvas, [x, y]) => {
      const box = canvas.getBoundingClientRect();
      const channels = canvas
        .getContext("2d")
        .getImageData(x - box.left, y - box.top, 1, 1)
        .data.slice(0, 3);
      const color = `#${[...channels].map(channel => channel.toString(16).padStart(2, "0")).join("")}`;
      return ["--free", "--dimmed", "--kind-0", "--kind-1", "--kind-4", "--kind-5"].find(
        name => getComputedStyle(document.body).getPropertyValue(name) === color,
      );
    },
    point,
  );

export function defineDumpTests(testPage) {
  testPage("the table is largest first, and sorts by any column", getDumpPage, async page => {
    assert.deepEqual((await listNames(page)).slice(0, 6), ["sky", "rock", markupName, "slices", "__proto__", "quad"]);
    assert.equal((await listColumn(page, "#allocations", "Size"))[3], "3.00 MiB", "a buffer without its slice's bytes");
    await setQuery(page, "TINY constants");
    await clickButton(page, "#allocations thead", "Name");
    assert.deepEqual((await listNames(page)).slice(9), ["tiny-9.", "tiny-10.", "tiny-11."]);
    await clickButton(page, "#allocations thead", "Name");
    await clickButton(page, "#allocations", "Next");
    assert.equal((await listNames(page))[0], "tiny-51.");
  });

  testPage("search finds each allocation under one pixel, and the close-up shows it", getDumpPage, async page => {
    for (let index = 0; index < 64; ++index) {
      await setQuery(page, `tiny-${index}.`);
      assert.deepEqual(await listNames(page), [`tiny-${index}.`]);
    }
    await clickButton(page, "#allocations", "tiny-63.");
    assert.match(await getText(page, "#details"), /tiny-63\., buffer16 B at offset 1,008Tag: constants/);
    await page.mouse.move(...(await locatePoint(page, "#closeup .range-outline", 0.5, 0.5)));
    assert.match(await getTooltipText(page), /^tiny-63\./);
  });

  testPage("the tooltip agrees with the painted color, and a search dims the rest", getDumpPage, async page => {
    const expectedColors = {rock: "--kind-1", quad: "--kind-4", sky: "--kind-1"};
    for (const [name, color] of Object.entries(expectedColors)) {
      await setQuery(page, "");
      await clickButton(page, "#allocations", name);
      const point = await locatePoint(page, "#blocks .range-outline", 0.5, 0.5);
      await page.mouse.move(...point);
      assert.match(await getTooltipText(page), new RegExp(`^${name}, `));
      assert.equal(await getPaintedColor(page, point), color);
      await setQuery(page, "tiny");
      assert.equal(
        await getPaintedColor(page, await locatePoint(page, "#blocks .range-outline", 0.5, 0.5)),
        "--dimmed",
      );
    }
  });

  testPage(
    "a click on the map marks the row, also one that the search excludes",
    getDumpPage,
    async page => {
      await setQuery(page, "tiny");
      await page.mouse.click(...(await locatePoint(page, "#blocks canvas", 0.1, 0.05)));
      assert.match(
        await getText(page, "#allocations tr[aria-current]"),
        /^rock8.00 MiBtexturesload.cpp:10optimal image3/,
      );
      assert(await isInViewport(page, "#closeup"));
    },
    {width: 1240, height: 400},
  );

  testPage("the keyboard reaches each allocation from the map and from the table", getDumpPage, async page => {
    await tabTo(page, "#blocks");
    assert.match(await getTooltipText(page), /^sky, optimal image16.0 MiB/);
    for (const key of ["Home", ...Array(20).fill("ArrowRight"), "ArrowLeft"]) await page.keyboard.press(key);
    assert.match(await getTooltipText(page), /^tiny-19\., buffer16 B/);
    assert.match(await getText(page, "#allocations tr[aria-current]"), /^tiny-19\./);
    await page.keyboard.press("ArrowDown");
    assert((await getText(page, "#details")).startsWith(markupName));
    await tabTo(page, "input[type=search]");
    await page.keyboard.type("load.cpp");
    await tabTo(page, "#allocations tbody button");
    await page.keyboard.press("Enter");
    assert.match(await getText(page, "#details"), /^rock, .*Origin: load.cpp:10 · Frame: 3/);
    await tabTo(page, ".bar");
    assert.match(await getTooltipText(page), /holes: 4.00 MiB/);
  });

  testPage(
    "taps work at 400 px, and row labels stay in view",
    getDumpPage,
    async page => {
      await page.touchscreen.tap(...(await locatePoint(page, "#blocks canvas", 0.1, 0.05)));
      assert.match(await getText(page, "#details"), /^rock, optimal image8.00 MiB/);
      await (await findButton(page, "#usage table", "textures")).tap();
      assert.deepEqual(await listNames(page), ["sky", "rock"]);
      await page.$eval("#allocations .scroll", element => (element.scrollLeft = element.scrollWidth));
      assert(await isInViewport(page, "#allocations tbody th"));
      assert(
        await page.$$eval("tbody th", cells => cells.every(cell => !cell.checkVisibility() || cell.offsetWidth >= 140)),
      );
    },
    phoneViewport,
  );

  testPage("the treemap's areas are proportional to the tags' bytes", getDumpPage, async (page, report) => {
    const tiles = await page.$$eval(".tag-tile", elements =>
      elements.map(element => [
        element.ariaLabel,
        (element.offsetWidth * element.offsetHeight) /
          element.offsetParent.offsetWidth /
          element.offsetParent.offsetHeight,
      ]),
    );
    assert.equal(tiles.length, report.tags.length);
    for (const [index, {tag, bytes}] of report.tags.entries()) {
      assert(tiles[index][0].startsWith(tag ?? "(no tag)"));
      assert(Math.abs(tiles[index][1] - bytes / report.total.live_bytes) < 0.005, tiles[index][0]);
    }
    await clickButton(page, ".treemap", "rock");
    assert.deepEqual(await listNames(page), ["rock"]);
    await clickButton(page, ".filters", "name: rock");
    assert.deepEqual(await listNames(page), ["sky", "rock"]);
  });

  testPage("a worst block keeps its number, and is marked and scrolled into view", getDumpPage, async page => {
    assert((await listColumn(page, "#waste", "Pool")).includes(`Type 0, DEVICE_LOCAL, pool idle ${markupName}`));
    await checkHoleColor(page, "#waste");
    await clickButton(page, "#worst", "block 7");
    assert.match(await getText(page, "#closeup h3"), /^Block 7 of Type 0/);
    assert(await isInViewport(page, "#blocks .block-outline"));
  });

  testPage("a dump without blocks has no map", getEmptyDumpPage, async page => {
    assert.equal(await getText(page, "#allocations output"), "0 rows, 0 B");
    await page.focus("#blocks");
    await page.keyboard.press("ArrowRight");
    assert.equal(await countElements(page, "#blocks canvas"), 0);
  });

  testPage("an alias is found and outlined, and adds no bytes", getAliasDumpPage, async page => {
    assert.match(await getText(page, "main"), /1 allocation and 2 aliases in/);
    assert.equal(await getText(page, "#allocations output"), "3 rows, 4.00 MiB");
    await setQuery(page, "post");
    assert.deepEqual(await listColumn(page, "#allocations", "Size"), ["2.00 MiB"]);
    await clickButton(page, "#allocations", "bloom");
    assert.match(await getText(page, "#details"), /^bloom, alias.*at offset 2,097,152/);
    assert((await countElements(page, "#blocks .range-outline")) > 0);
  });

  testPage("a diff leads from the origin that grew to the leaked slice", getDiffPage, async page => {
    await clickButton(page, "#changes", "By origin");
    assert.deepEqual(await listColumn(page, "#changes", "Change"), ["+1.21 KiB", "−1.21 KiB"]);
    await clickButton(page, "#changes", "leak.cpp:42");
    assert.deepEqual(await listTexts(page, ".filters button"), ["origin: leak.cpp:42 ×", "new ×"]);
    assert.deepEqual(await listColumn(page, "#allocations", "Frame"), ["17"]);
  });

  testPage("a dump of 200,000 allocations is searched and sorted", getLargeDumpPage, async page => {
    assert.match(await getText(page, "#allocations output"), /^200,000 rows/);
    await clickButton(page, "#allocations thead", "Name");
    await setQuery(page, "file.cpp:999");
    assert.match(await getText(page, "#allocations output"), /^200 matching rows/);
    await clickButton(page, "#allocations", "mesh 2999.");
    assert.match(await getText(page, "#closeup h3"), /^Block 1 of/);
  });
}
