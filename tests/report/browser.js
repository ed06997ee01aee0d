// Launches the installed browsers, and drives a page with real mouse, key and touch input.
import assert from "node:assert/strict";
import {execFileSync} from "node:child_process";
import {test} from "node:test";
import puppeteer from "puppeteer-core";

// The pages are local files, so no host name needs to resolve.
export const browserOptions = {
  "chromium": {
    browser: "chrome",
    pipe: true,
    args: [
      "--disable-gpu",
      "--no-proxy-server",
      "--host-resolver-rules=MAP * ~NOTFOUND",
      ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
    ],
  },
  "firefox-esr": {browser: "firefox", extraPrefsFirefox: {"network.dns.disabled": true, "network.proxy.type": 0}},
};

export const launchBrowser = command =>
  puppeteer.launch({
    ...browserOptions[command],
    executablePath: execFileSync("which", [command], {encoding: "utf8"}).trim(),
  });

export const getText = (page, selector) => page.$eval(selector, element => element.textContent);
export const listTexts = (page, selector) =>
  page.$$eval(selector, elements => elements.map(element => element.textContent));
export const countElements = (page, selector) => page.$$eval(selector, elements => elements.length);
export const getTooltipText = page => page.$eval("#tooltip", tooltip => (tooltip.hidden ? "" : tooltip.textContent));

/** The texts of the visible column `title` in the card `selector`. */
export const listColumn = (page, selector, title) =>
  page.$eval(
    selector,
    (card, expectedTitle) => {
      const table = [...card.querySelectorAll("table")].find(element => element.checkVisibility());
      const index = [...table.tHead.rows[0].cells].findIndex(cell => cell.textContent === expectedTitle);
      return [...table.tBodies[0].rows].map(row => row.cells[index].textContent);
    },
    title,
  );

/** The first visible button in `selector` whose text contains `text`. */
export async function findButton(page, selector, text) {
  const handle = await page.evaluateHandle(
    (scope, part) =>
      [...document.querySelectorAll(`${scope} button`)].find(
        button => button.checkVisibility() && button.textContent.includes(part),
      ),
    selector,
    text,
  );
  assert(handle.asElement(), `${selector} has no button "${text}"`);
  await handle.evaluate(button => button.scrollIntoView({block: "center", inline: "nearest"}));
  return handle;
}
export const clickButton = async (page, selector, text) => (await findButton(page, selector, text)).click();

/** Scrolls to `selector`, and returns the viewport coordinates of a point given in fractions of its box. */
export const locatePoint = (page, selector, xFraction, yFraction) =>
  page.$eval(
    selector,
    (element, x, y) => {
      element.scrollIntoView({block: "center"});
      const box = element.getBoundingClientRect();
      return [Math.round(box.left + x * box.width), Math.round(box.top + y * box.height)];
    },
    xFraction,
    yFraction,
  );

export const isInViewport = (page, selector) =>
  page.$eval(selector, element => {
    const {top, bottom, left, right} = element.getBoundingClientRect();
    return top >= 0 && left >= 0 && bottom <= innerHeight + 1 && right <= innerWidth + 1;
  });

/** Checks that the legend of the card `selector` shows holes in the color that both pages share. */
export async function checkHoleColor(page, selector) {
  const color = await page.$$eval(
    `${selector} .legend span`,
    labels => getComputedStyle(labels.find(label => label.textContent.startsWith("holes")).firstChild).backgroundColor,
  );
  assert.equal(color, "rgb(240, 180, 41)");
}

/** Replaces the search query with one input event. */
export const setQuery = (page, query) =>
  page.$eval(
    "input[type=search]",
    (input, value) => {
      input.value = value;
      input.dispatchEvent(new Event("input"));
    },
    query,
  );

/** Presses Tab until the focus is on `selector`. Each control on the way must be visible and not covered. */
export async function tabTo(page, selector, {isBackward = false} = {}) {
  if (isBackward) await page.keyboard.down("Shift");
  for (let isReached = false, pressCount = 0; !isReached; ++pressCount) {
    assert(pressCount < 150, `Tab does not reach ${selector}`);
    await page.keyboard.press("Tab");
    let problem;
    [isReached, problem] = await page.evaluate(target => {
      const element = document.activeElement,
        box = element.getBoundingClientRect();
      const toolbar = document.getElementById("selection"),
        toolbarBox = toolbar?.getBoundingClientRect();
      const isCovered =
        toolbar && !toolbar.contains(element) && box.top >= toolbarBox.top && box.bottom <= toolbarBox.bottom + 8;
      return [element.matches(target), (isCovered || box.bottom < 0 || box.top > innerHeight) && element.textContent];
    }, selector);
    assert.equal(problem, false, "the focused control is hidden");
  }
  if (isBackward) await page.keyboard.up("Shift");
}

/** What must hold for any page in any state. */
async function checkPageInvariants(page) {
  assert.deepEqual(
    await page.evaluate(() => ({
      injectedElementCount: document.querySelectorAll("img, main script").length,
      invalidValue:
        /NaN|undefined|Infinity|\[object/.exec(
          new XMLSerializer().serializeToString(document.querySelector("main")),
        )?.[0] ?? null,
      loadedResourceCount: performance.getEntriesByType("resource").length,
      hasHorizontalOverflow: document.documentElement.scrollWidth > innerWidth,
      hasBoundedDom: document.querySelectorAll("*").length < 5000,
    })),
    {
      injectedElementCount: 0,
      invalidValue: null,
      loadedResourceCount: 0,
      hasHorizontalOverflow: false,
      hasBoundedDom: true,
    },
  );
}

export const phoneViewport = {width: 400, height: 700};

/** Returns `testPage(title, getFixture, body(page, report), viewport)`, which defines a test on a new tab. */
export const createPageTester =
  getBrowser =>
  (title, getFixture, body, viewport = {width: 1240, height: 800}) =>
    test(title, async () => {
      const {url, report} = getFixture(),
        page = await getBrowser().newPage(),
        errors = [];
      try {
        page.on("pageerror", error => errors.push(error.message));
        await page.setViewport(viewport);
        await page.goto(url);
        assert.deepEqual(errors, []);
        await body(page, report);
        await checkPageInvariants(page);
        assert.deepEqual(errors, []);
      } finally {
        await page.close();
      }
    });
