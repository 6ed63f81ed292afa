import { pathToFileURL } from "node:url";
import { type Browser, type BrowserContextOptions, chromium } from "playwright-core";
import which from "which";

export const CHROMIUM =
  process.env.CHROMIUM_PATH ??
  ["chromium", "chromium-browser", "google-chrome"].map((name) => which.sync(name, { nothrow: true })).find(Boolean);

export function startBrowser() {
  if (!CHROMIUM) throw new Error("Chromium was not found. Install it, or set CHROMIUM_PATH.");
  return chromium.launch({
    executablePath: CHROMIUM,
    // Chromium cannot start its sandbox as root.
    chromiumSandbox: process.getuid?.() !== 0,
    args: ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND"],
  });
}

/** `troubles` gathers whatever a page should never do: a request, a dialog, an error, a breach of its policy. */
export async function openFile(browser: Browser, path: string, options: BrowserContextOptions = {}) {
  const page = await browser.newPage(options);
  const troubles: string[] = [];
  page.on("request", (request) => request.isNavigationRequest() || troubles.push(request.url()));
  page.on("console", (message) => troubles.push(message.text()));
  page.on("pageerror", (error) => troubles.push(error.message));
  page.on("dialog", (dialog) => dialog.dismiss().then(() => troubles.push(dialog.message())));
  await page.goto(pathToFileURL(path).href);
  return { page, troubles };
}
