// Times the scan of conversations, beside SkillOpt-Sleep's harvest of the same files.
//
//   npx tsx bench/sessions.ts [--megabytes 1000] [--messages 1000000] [--runs 3] [--python PATH]
//
// --python is an interpreter that has `pip install skillopt`. A size of 0 leaves that store out. Every figure is the
// median of whole processes, start-up included, with the files in the page cache. Linux and macOS only.

import { execFileSync } from "node:child_process";
import { appendFileSync, mkdtempSync, readdirSync, rmSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { DatabaseSync } from "@photostructure/sqlite";
import { bundleScan } from "../test/support/bundle-scan.ts";
import { writeHermesDatabase, writeTranscripts } from "./transcripts.ts";

interface Timing {
  seconds: number;
  cpuSeconds: number;
  peakMegabytes: number;
  conversations: number;
  turns: number;
}

const { values: flags } = parseArgs({
  options: {
    megabytes: { type: "string", default: "1000" },
    messages: { type: "string", default: "1000000" },
    "result-lines": { type: "string" },
    runs: { type: "string", default: "3" },
    python: { type: "string" },
  },
});
const repository = fileURLToPath(new URL("..", import.meta.url));
const scratch = mkdtempSync(join(tmpdir(), "evolve-skill-bench-"));
const [scanner, cache] = [join(scratch, "main.js"), join(scratch, "cache")];
const content = { skills: Array.from({ length: 40 }, (_, number) => `skill-${number}`), days: 90 };

const SCAN = `
  import { scanSessions } from ${JSON.stringify(join(repository, "src/sessions/scan.ts"))};
  const { conversations } = await scanSessions({ paths: [process.argv[2]], cacheFolder: process.argv[3] });
  const { userCPUTime, systemCPUTime, maxRSS } = process.resourceUsage();
  console.log(JSON.stringify({
    conversations: conversations.length,
    turns: conversations.reduce((sum, { turns }) => sum + turns.length, 0),
    cpuSeconds: (userCPUTime + systemCPUTime) / 1e6,
    peakMegabytes: maxRSS / 1024,
  }));`;

function bundleScanner() {
  symlinkSync(join(repository, "node_modules"), join(scratch, "node_modules"));
  writeFileSync(join(scratch, "package.json"), '{"type": "module"}');
  writeFileSync(join(scratch, "main.ts"), SCAN);
  bundleScan(scratch);
}

/** A wrong count would make the time meaningless, so it stops the benchmark. `slack` is the share that may be missed. */
function timed(command: string[], expected: { conversations: number; turns: number }, slack = 0): Timing {
  const start = performance.now();
  // Through a shell that stays alive: a direct child would inherit this process's peak memory as its own.
  const output = execFileSync("sh", ["-c", '"$@"; exit $?', "sh", ...command], { encoding: "utf8" });
  const timing = { ...JSON.parse(output), seconds: (performance.now() - start) / 1000 };
  if ((["conversations", "turns"] as const).some((key) => Math.abs(timing[key] / expected[key] - 1) > slack)) {
    throw new Error(`${command[0]} found ${output.trim()}, but the store holds ${JSON.stringify(expected)}`);
  }
  return timing;
}

/** Runs the cases in turn, round after round, so that a busy moment falls on all of them. */
function compare(cases: Record<string, () => Timing>) {
  const rounds = Array.from({ length: Number(flags.runs) }, () => Object.values(cases).map((run) => run()));
  const rows = Object.keys(cases).map((name, index) => {
    const sorted = (key: keyof Timing) => rounds.map((round) => round[index][key]).sort((a, b) => a - b);
    const median = (key: keyof Timing) => Number(sorted(key)[Math.floor(rounds.length / 2)].toFixed(2));
    const peak = Math.round(Math.max(...sorted("peakMegabytes")));
    return [name, { seconds: median("seconds"), "CPU seconds": median("cpuSeconds"), "peak MB": peak }];
  });
  console.table(Object.fromEntries(rows));
}

function scans(path: string, store: { conversations: number; turns: number }, addTurn: () => void) {
  const scan = () => timed([process.execPath, scanner, path, cache], store);
  return {
    "first scan": () => {
      rmSync(cache, { recursive: true, force: true });
      return scan();
    },
    "nothing new": scan,
    "one new turn": () => {
      addTurn();
      store.turns++;
      return scan();
    },
  };
}

function benchTranscripts(megabytes: number) {
  const resultLines = Number(flags["result-lines"]) || undefined;
  const store = writeTranscripts(scratch, { ...content, megabytes, resultLines });
  const share = Math.round((100 * store.resultBytes) / store.bytes);
  console.log(`${megabytes} MB, ${store.conversations} transcripts, ${store.turns} turns, ${share}% tool results`);
  const projects = join(scratch, ".claude/projects");
  const project = join(projects, readdirSync(projects)[0]);
  const turn = JSON.stringify({ type: "user", message: { role: "user", content: "One more thing." } });
  const { python } = flags;
  const driver = join(repository, "bench/peers/skillopt_harvest.py");
  compare({
    // SkillOpt-Sleep reads the shortest sessions and then drops them, as being its own calls.
    ...(python && { "SkillOpt-Sleep": () => timed([python, driver, projects], store, 0.05) }),
    ...scans(projects, store, () => appendFileSync(join(project, readdirSync(project)[0]), `${turn}\n`)),
  });
  rmSync(projects, { recursive: true });
}

function benchDatabase(messages: number) {
  const store = writeHermesDatabase(scratch, { ...content, messages });
  const size = Math.round(statSync(store.path).size / 1e6);
  console.log(`Hermes: ${store.messages} messages, ${store.conversations} sessions, ${store.turns} turns, ${size} MB`);
  // Held open, as a running Hermes holds it.
  const database = new DatabaseSync(store.path);
  const addTurn = `INSERT INTO messages (session_id, role, content, timestamp)
    SELECT session_id, 'user', 'One more thing.', timestamp + 60 FROM messages ORDER BY id DESC LIMIT 1`;
  database.exec("SELECT count(*) FROM sessions");
  compare(scans(store.path, store, () => database.exec(addTurn)));
  database.close();
}

try {
  bundleScanner();
  if (Number(flags.megabytes) > 0) benchTranscripts(Number(flags.megabytes));
  if (Number(flags.messages) > 0) benchDatabase(Number(flags.messages));
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
