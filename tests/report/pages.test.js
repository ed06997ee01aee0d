// Runs the tests of both pages in each browser. .ci/report.sh installs what they need.
import {after, before, describe} from "node:test";
import {browserOptions, createPageTester, launchBrowser} from "./browser.js";
import {defineComparisonTests} from "./comparison_tests.js";
import {defineDumpTests} from "./dump_tests.js";

for (const command of Object.keys(browserOptions)) {
  describe(command, () => {
    let browser;
    before(async () => (browser = await launchBrowser(command)));
    after(() => browser.close());
    const testPage = createPageTester(() => browser);
    defineDumpTests(testPage);
    defineComparisonTests(testPage);
  });
}
