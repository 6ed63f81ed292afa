// Runs a benchmark as one bundle. Under a TypeScript loader every lazy import waits on another thread, and the virtual
// clock would count that wait against the optimizer. Usage: node bench/race/bundled.mjs ENTRY [its flags]
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { build, stop } from "esbuild";

const SQLITE = "@photostructure/sqlite";

const folder = mkdtempSync(join(tmpdir(), "evolve-skill-bench-"));
process.on("exit", () => rmSync(folder, { recursive: true }));
const outfile = join(folder, "bench.mjs");
await build({
  entryPoints: process.argv.splice(2, 1),
  outfile,
  bundle: true,
  format: "esm",
  platform: "node",
  // A native module cannot be bundled, and its bare name would not be found from the temp folder.
  alias: { [SQLITE]: import.meta.resolve(SQLITE) },
  external: [import.meta.resolve(SQLITE)],
  // Bundled CommonJS packages read their own path, and call require() for Node's own modules.
  define: { __filename: "import.meta.filename", __dirname: "import.meta.dirname" },
  banner: {
    js: 'import { createRequire as __require_ } from "node:module"; const require = __require_(import.meta.url);',
  },
});
await stop();
await import(pathToFileURL(outfile));
