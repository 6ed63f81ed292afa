import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import type { ServerResponse } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { applyPatch } from "diff";
import { startCommand } from "../../test/support/command.ts";
import { type ScriptedReply, startProvider } from "../../test/support/provider.ts";
import { reply } from "../sim/roles.ts";
import { chance, World, type WorldSettings } from "../sim/world.ts";

export const CONCURRENCY = 4;
const PRICE = 0.001;

export interface Scenario {
  world: Partial<WorldSettings>;
  /** Absent for tasks that the run writes itself. */
  graded?: "by code" | "by the judge";
  flags?: string[];
  cap?: { calls?: number; cost?: number };
}

const SMALL = { conventions: 6, known: 2, perTask: 3 };

export const SCENARIOS: Scenario[] = [
  { world: SMALL, graded: "by code" },
  { world: SMALL, graded: "by the judge" },
  { world: SMALL, flags: ["--tasks", "24"] },
  { world: { ...SMALL, fixRate: 0 }, graded: "by code" },
  { world: { ...SMALL, known: 6, stated: 1 }, graded: "by code" },
  { world: { ...SMALL, judgeNoise: 1 }, graded: "by the judge", flags: ["--iterations", "1"] },
  { world: SMALL, graded: "by code", flags: ["--optimizer", "gepa", "--iterations", "3"] },
  { world: SMALL, graded: "by code", flags: ["--gate-command", "false"] },
  { world: SMALL, graded: "by code", cap: { calls: 80 } },
  { world: SMALL, graded: "by code", cap: { cost: 0.1 } },
];

/** Replies in place of the model, or takes the response over. `billed` says that the provider charges for it. */
export type Mishap = (response: ServerResponse, text: string) => (ScriptedReply & { billed?: boolean }) | undefined;

export interface Weather {
  /** Called with the count of requests so far. */
  mishapAt?(request: number): Mishap | undefined;
}

function filesUnder(folder: string): string[] {
  if (!existsSync(folder)) return [];
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true });
  return entries.filter((entry) => entry.isFile()).map(({ parentPath, name }) => join(parentPath, name));
}

function isWhole(path: string): boolean {
  const text = readFileSync(path, "utf8");
  try {
    for (const record of path.endsWith(".json") ? [text] : text.split("\n").filter(Boolean)) JSON.parse(record);
    return true;
  } catch {
    return false;
  }
}

/** One scenario in a home of its own. A reply depends on its prompt alone, so only a fault can make two runs differ. */
export async function openRig(index: number) {
  const { world: settings, graded, flags = [], cap = {} } = SCENARIOS[index % SCENARIOS.length];
  const world = new World(settings, 1000 + (index % SCENARIOS.length));
  const home = mkdtempSync(join(tmpdir(), "evolve-skill-shakedown-"));
  const [skill, tasks, workspace] = ["SKILL.md", "tasks.jsonl", "workspace"].map((name) => join(home, name));
  mkdirSync(workspace);
  writeFileSync(skill, world.skill());
  const lines = world.tasks(30, { checks: graded === "by code" }).map((task) => JSON.stringify(task));
  writeFileSync(tasks, lines.join("\n"));

  const meter = { requests: 0, billed: 0, mishaps: 0 };
  const weather: Weather = {};
  const provider = await startProvider(async ({ system, user, response_format }, response) => {
    const mishap = weather.mishapAt?.(++meter.requests);
    const text = reply(
      world,
      { system, user, fields: response_format?.json_schema.schema.properties },
      chance(system, user),
    );
    const scripted = mishap ? mishap(response, text) : { text, billed: true };
    meter.mishaps += Number(Boolean(mishap));
    meter.billed += Number(Boolean(scripted?.billed));
    await sleep(Math.random() * 5);
    return scripted && { ...scripted, cost: scripted.billed ? PRICE : undefined };
  });
  provider.requests.push = () => 0;

  const args = [
    ...["--skill", skill, "--workspace", workspace, "--base-url", provider.url, "--model", "simulated", "--json"],
    ...["--concurrency", String(CONCURRENCY), ...(graded ? ["--dataset-path", tasks] : []), ...flags],
    ...Object.entries(cap).flatMap(([name, value]) => [`--max-${name}`, String(value)]),
  ];
  return {
    meter,
    weather,
    workspace,
    /** The most calls that one process may pay for. */
    mostCalls: cap.calls ?? (cap.cost ? Math.round(cap.cost / PRICE) : 1000),
    start: () => startCommand(home, args),
    /** What is wrong with the files, now that no process is writing them. */
    damage(): string[] {
      const files = filesUnder(workspace);
      const unusable = files
        .filter((path) => /evolved(_FAILED)?\.md$/.test(path))
        .filter((path) => {
          const beside = (name: string) => readFileSync(join(path, "..", name), "utf8");
          return applyPatch(beside("baseline.md"), beside("diff.patch")) !== readFileSync(path, "utf8");
        });
      return [
        ...(readFileSync(skill, "utf8") === world.skill() ? [] : ["the live skill changed"]),
        ...files.filter((path) => /\.jsonl?$/.test(path) && !isWhole(path)).map((path) => `${path} is corrupt`),
        ...unusable.map((path) => `the patch does not give ${path}`),
      ];
    },
    async close() {
      await provider.close();
      rmSync(home, { recursive: true, force: true });
    },
  };
}

export type Rig = Awaited<ReturnType<typeof openRig>>;
