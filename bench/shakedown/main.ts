/**
 * Whole runs of the built command under provider faults, kill -9, a full disk, a read-only workspace, and side by side.
 * Each is compared with an undisturbed run. The disk cases mount a tmpfs, so run it on Linux as
 * `unshare -rm npx tsx bench/shakedown/main.ts [share of the runs, such as 0.1] [a case's name]`.
 */
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import { chance } from "../sim/world.ts";
import { CONCURRENCY, type Mishap, openRig, type Rig, SCENARIOS } from "./rig.ts";

const [share = "1", only = ""] = process.argv.slice(2);

const MISHAPS: Mishap[] = [
  () => ({ status: 429, headers: { "retry-after": "0" } }),
  () => ({ status: 500 }),
  () => ({ status: 502, body: "<html>Bad gateway</html>" }),
  () => ({ status: 503, headers: { "retry-after": "0" } }),
  () => ({ body: { error: { code: 502, message: "Upstream error" } } }),
  () => ({ body: "not JSON" }),
  (response) => void response.destroy(),
  (response) => void response.writeHead(200, { "content-length": 900 }).write('{"choices":[', () => response.destroy()),
  () => ({ text: "", billed: true }),
  (_, text) => ({ text: text.slice(0, 9), finishReason: "length", billed: true }),
];

type Ending = Awaited<ReturnType<Rig["start"]>["finished"]>;
const hasVerdict = ({ code }: Ending) => code === 0 || code === 3;
const outcomeOf = ({ json }: Ending) => ({ verdict: json.verdict as string, text: readFileSync(json.evolved, "utf8") });

async function withRig<T>(index: number, work: (rig: Rig) => Promise<T>): Promise<T> {
  const rig = await openRig(index);
  return work(rig).finally(rig.close);
}

const limit = pLimit(12);
const clean = await limit.map(SCENARIOS, (_, index) =>
  withRig(index, async (rig) => {
    rig.weather.mishapAt = () => undefined;
    const ending = await rig.start().finished;
    if (!hasVerdict(ending)) throw new Error(ending.stderr);
    return { ...outcomeOf(ending), ...rig.meter };
  }),
);
console.log(`Undisturbed: ${clean.map(({ verdict, billed }) => `${verdict} (${billed} calls)`).join(", ")}\n`);

interface Trial {
  ending: Ending;
  /** The calls that the disturbance may have cost; undefined where faults are billed. */
  mayRepay?: number;
  /** What went wrong on the way. */
  faults?: string[];
  /** A first try ended with no verdict. */
  resumed?: boolean;
}

/** A stop is in order only if it says what to do next. */
const badStop = (ending: Ending): string[] =>
  hasVerdict(ending) || (ending.stdout && ending.json.hint && !ending.json.hint.includes("a fault in evolve-skill"))
    ? []
    : [`it stopped without advice: ${ending.stderr.slice(-300)}`];

const mount = (rig: Rig, options: string) =>
  execFileSync("mount", ["-t", "tmpfs", "-o", options, "none", rig.workspace]);

async function onSmallDisk(rig: Rig, options: string, mayRepay: number): Promise<Trial> {
  mount(rig, options);
  const first = await rig.start().finished;
  const faults = [...badStop(first), ...rig.damage().filter((fault) => !fault.includes("journal"))];
  mount(rig, "remount,rw,size=64m");
  return { ending: await rig.start().finished, faults, mayRepay, resumed: !hasVerdict(first) };
}

const CASES: Record<string, { runs: number; disturb(rig: Rig, run: number): Promise<Trial> }> = {
  "provider faults": {
    runs: 200,
    async disturb(rig, run) {
      const rate = 0.01 + 0.14 * chance(run, "rate");
      rig.weather.mishapAt = (request) =>
        chance(run, request) < rate ? MISHAPS[Math.floor(chance(run, request, "kind") * MISHAPS.length)] : undefined;
      const first = await rig.start().finished;
      const faults = [...badStop(first), ...(rig.meter.billed > rig.mostCalls ? ["the cap was passed"] : [])];
      if (hasVerdict(first)) return { ending: first, faults };
      rig.weather.mishapAt = undefined;
      return { ending: await rig.start().finished, faults, resumed: true };
    },
  },
  "kill -9": {
    runs: 100,
    async disturb(rig, run) {
      const { child, finished } = rig.start();
      // A fifth of the kills come after the last call, while the run folder is being written.
      const { requests } = clean[run % clean.length];
      const at = Math.min(requests, Math.ceil(1.25 * requests * chance(run, "kill")));
      rig.weather.mishapAt = (request) => {
        if (request === at)
          sleep(chance(run, "delay") * (at === requests ? 150 : 10)).then(() => child.kill("SIGKILL"));
        return undefined;
      };
      const first = await finished;
      const faults = rig.damage();
      return { ending: await rig.start().finished, faults, mayRepay: CONCURRENCY, resumed: !hasVerdict(first) };
    },
  },
  "full disk": {
    runs: 20,
    disturb(rig, run) {
      const pages = 1 + Math.floor(chance(run, "disk") * (clean[run % clean.length].billed + 40));
      return onSmallDisk(rig, `size=${4 * pages}k`, CONCURRENCY);
    },
  },
  "read-only workspace": { runs: 10, disturb: (rig) => onSmallDisk(rig, "ro", 0) },
  "two at once": {
    runs: 10,
    async disturb(rig) {
      const [first, ending] = await Promise.all([rig.start().finished, rig.start().finished]);
      const agree = hasVerdict(first) && hasVerdict(ending) && outcomeOf(first).text === outcomeOf(ending).text;
      const faults =
        agree && first.json.folder !== ending.json.folder ? [] : [`they clashed: ${first.stderr.slice(-300)}`];
      return { ending, faults, mayRepay: 0 };
    },
  },
};

console.log(
  "| Case | Runs | Faults injected | Resumed | Same verdict | Same file | Most calls paid again | Broken promises |",
);
console.log("|---|---|---|---|---|---|---|---|");
for (const [name, { runs, disturb }] of Object.entries(CASES).filter(([name]) => name.includes(only))) {
  const results = await limit.map(Array.from({ length: Math.ceil(runs * Number(share)) }), (_, run) =>
    withRig(run, async (rig) => {
      const expected = clean[run % clean.length];
      const { ending, mayRepay, faults = [], resumed } = await disturb(rig, run);
      const outcome = hasVerdict(ending) ? outcomeOf(ending) : { verdict: ending.stderr.slice(-300), text: "" };
      const repaid = mayRepay === undefined ? 0 : rig.meter.billed - expected.billed;
      const broken = [
        ...faults,
        ...rig.damage(),
        ...(outcome.verdict === expected.verdict ? [] : [`${expected.verdict} became ${outcome.verdict}`]),
        ...(repaid > (mayRepay ?? 0) ? [`${repaid} calls were paid again`] : []),
      ];
      if (/disk|only/.test(name)) execFileSync("umount", [rig.workspace]);
      for (const fault of broken) console.error(`${name}, run ${run}: ${fault}`);
      const same = { verdict: outcome.verdict === expected.verdict, file: outcome.text === expected.text };
      return { same, resumed, repaid, broken, mishaps: rig.meter.mishaps };
    }),
  );
  const total = (count: (result: (typeof results)[number]) => number | boolean | undefined) =>
    results.reduce((sum, result) => sum + Number(count(result) ?? 0), 0);
  const cells = [
    name,
    results.length,
    total(({ mishaps }) => mishaps),
    total(({ resumed }) => resumed),
    total(({ same }) => same.verdict),
    total(({ same }) => same.file),
    Math.max(...results.map(({ repaid }) => repaid)),
    total(({ broken }) => broken.length),
  ];
  console.log(`| ${cells.join(" | ")} |`);
  if (total(({ broken }) => broken.length) > 0) process.exitCode = 1;
}
