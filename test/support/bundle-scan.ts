import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";

/** Builds the folder's `main.ts` into `main.js`, with the scan's second thread beside it. */
export function bundleScan(folder: string) {
  buildSync({
    entryPoints: {
      main: join(folder, "main.ts"),
      "summary-worker": fileURLToPath(new URL("../../src/sessions/summary-worker.ts", import.meta.url)),
    },
    outdir: folder,
    bundle: true,
    splitting: true,
    format: "esm",
    platform: "node",
    external: ["@photostructure/sqlite"],
    banner: {
      js: 'import { createRequire as load } from "node:module"; const require = load(import.meta.url), __filename = "";',
    },
  });
}
