import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { build } from "esbuild";
import writeFileAtomic from "write-file-atomic";
import { thirdPartyLicences } from "./third-party.mjs";

const SHEBANG = "#!/usr/bin/env node\n";
/** A run that is under way loads its chunks as it needs them, so those of a recent build are kept. */
const KEEP_CHUNKS_MILLISECONDS = 3_600_000;

const { dependencies } = JSON.parse(readFileSync("package.json", "utf8"));
const { outputFiles, metafile } = await build({
  entryPoints: {
    cli: "src/cli/start.ts",
    index: "src/index.ts",
    "chunks/summary-worker": "src/sessions/summary-worker.ts",
  },
  outdir: "dist",
  chunkNames: "chunks/[name]-[hash]",
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20",
  // Everything else is bundled, so installing the package never installs Ax, whose script writes into .claude/skills.
  external: Object.keys(dependencies),
  // Names stay: errors are named after their classes, and stack traces are readable.
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 200,
  legalComments: "none",
  // Bundled CommonJS packages read their own path, and call require() for Node's own modules.
  define: { __filename: "import.meta.filename", __dirname: "import.meta.dirname" },
  banner: {
    js: 'import { createRequire as __createRequire } from "node:module"; const require = __createRequire(import.meta.url);',
  },
  metafile: true,
  write: false,
});

mkdirSync("dist/chunks", { recursive: true });
const isEntry = ({ path }) => /^(cli|index)\.js$/.test(basename(path));
// The entry points go last, so that dist works at every moment of a build.
for (const { path, text } of outputFiles.toSorted((a, b) => isEntry(a) - isEntry(b))) {
  const isCommand = basename(path) === "cli.js";
  const content = isCommand && !text.startsWith(SHEBANG) ? SHEBANG + text : text;
  writeFileAtomic.sync(path, content, { mode: isCommand ? 0o755 : 0o644, fsync: false });
}
writeFileAtomic.sync("dist/THIRD-PARTY-LICENSES.txt", `${thirdPartyLicences(metafile)}\n`);

for (const chunk of readdirSync("dist/chunks").map((name) => join("dist/chunks", name))) {
  const written = statSync(chunk, { throwIfNoEntry: false })?.mtimeMs;
  if (Date.now() - written > KEEP_CHUNKS_MILLISECONDS) rmSync(chunk, { force: true });
}

// Declarations only; `npm run typecheck` does the checking.
execFileSync(process.execPath, ["node_modules/typescript/bin/tsc", "--noCheck"], { stdio: "inherit" });
