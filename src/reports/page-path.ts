import { existsSync } from "node:fs";
import { join } from "node:path";

/** What to open in a proposal's folder. One that no run made, such as a retirement, has only the Markdown. */
export function readablePage(folder: string): string {
  const page = join(folder, "report.html");
  return existsSync(page) ? page : join(folder, "report.md");
}
