import { execFileSync, spawn } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { digest } from "../../src/core/hash.ts";
import type { Entrant } from "./course.ts";
import { serveJson } from "./loopback.ts";
import { type Lane, rival } from "./rival.ts";

/** From the project's root, since the benchmark runs as a bundle. */
const PEERS = resolve("bench/peers");

/** A virtual environment with the pinned peers, made once for each set of pins. */
function environment(): string {
  const pins = join(PEERS, "requirements.txt");
  const folder = join(tmpdir(), `evolve-skill-peers-${digest(readFileSync(pins, "utf8")).slice(0, 8)}`);
  const ready = join(folder, "ready");
  if (!existsSync(ready)) {
    execFileSync("python3", ["-m", "venv", folder]);
    execFileSync(join(folder, "bin/pip"), ["install", "--quiet", "--no-deps", "--requirement", pins]);
    writeFileSync(ready, "");
  }
  return folder;
}

function startDriver(script: string) {
  const folder = environment();
  const child = spawn(join(folder, "bin/python"), [join(PEERS, script)], {
    // No key and no real home reach a peer.
    env: { HOME: folder, LITELLM_LOCAL_MODEL_COST_MAP: "True", PYTHONDONTWRITEBYTECODE: "1", PYTHONHASHSEED: "0" },
    stdio: ["pipe", "pipe", "inherit"],
  });
  return { jobs: child.stdin, finished: createInterface(child.stdout)[Symbol.asyncIterator]() };
}

/** One long-lived process for each driver, which takes its jobs in turn. */
const drivers = new Map<string, ReturnType<typeof startDriver>>();

export function closePeers(): void {
  for (const { jobs } of drivers.values()) jobs.end();
  drivers.clear();
}

/** The other side of bench/peers/lane.py. A task is its index in train, then val. */
function routesFor(lane: Lane) {
  const tasks = [...lane.train, ...lane.val];
  return {
    "/score": (batches: [string, number[]][]) =>
      Promise.all(batches.map(([body, ids]) => lane.score(ids.map((id) => ({ body, task: tasks[id] }))))),
    "/complete": (prompts: string[]) => Promise.all(prompts.map(lane.complete)),
    "/choose": lane.choose,
    "/out-of-budget": lane.outOfBudget,
  };
}

/** A peer's own loop, run by a driver in bench/peers/. */
export function pythonPeer(script: string, settings: Record<string, unknown>): Entrant {
  return rival(async (lane) => {
    if (!drivers.has(script)) drivers.set(script, startDriver(script));
    const { jobs, finished } = drivers.get(script);
    const routes = routesFor(lane);
    const { port, close } = await serveJson((path, body) => routes[path](body));
    const { body, seed, train, val } = lane;
    jobs.write(`${JSON.stringify({ port, body, seed, train: train.length, val: val.length, settings })}\n`);
    const { done } = await finished.next().finally(close);
    if (done) throw new Error(`${script} stopped; its error is above.`);
  });
}
