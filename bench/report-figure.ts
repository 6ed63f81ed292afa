// Takes the README's picture of a run's review page. Usage: npx tsx bench/report-figure.ts RUN_FOLDER [PNG]
import { resolve } from "node:path";
import { openFile, startBrowser } from "../test/support/browser.ts";

const WIDTH = 1120;
const [folder, path = "docs/figures/report.png"] = process.argv.slice(2);
if (!folder) throw new Error("Give a run's folder.");

const browser = await startBrowser();
try {
  const options = { viewport: { width: WIDTH, height: 800 }, deviceScaleFactor: 1.5 };
  const { page } = await openFile(browser, resolve(folder, "report.html"), options);
  // Down to the download button: the parts below it may name this machine's folders.
  const bar = await page.locator(".bar").boundingBox();
  if (!bar) throw new Error("That run changed nothing, so its page has no diff to show.");
  await page.screenshot({ path, fullPage: true, clip: { x: 0, y: 0, width: WIDTH, height: bar.y + bar.height + 12 } });
} finally {
  await browser.close();
}
