import { existsSync } from "node:fs";
import { mkdir, rename, rm } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import envPaths from "env-paths";
import { lock } from "proper-lockfile";
import type { Emit } from "../../core/events.ts";

export interface Watch {
  emit: Emit;
  signal?: AbortSignal | undefined;
}

const LOCK_POLL_MS = 500;
const LOCK_STALE_MS = 30_000;

export function cachePath(name: string): string {
  const { XDG_CACHE_HOME } = process.env;
  // env-paths reads the variable on Linux only.
  const folder = XDG_CACHE_HOME ? join(XDG_CACHE_HOME, "evolve-skill") : envPaths("evolve-skill", { suffix: "" }).cache;
  return resolve(folder, name);
}

/** Has `build` make a file or folder under a draft name, unless it exists. It appears whole or not at all. */
export async function buildOnce(path: string, watch: Watch, build: (draft: string) => Promise<void>): Promise<void> {
  if (existsSync(path)) return;
  await mkdir(dirname(path), { recursive: true });
  const release = await waitForLock(path, watch);
  const draft = `${path}.partial`;
  const discardDraft = (): Promise<void> => rm(draft, { recursive: true, force: true });
  try {
    if (existsSync(path)) return;
    await discardDraft();
    await build(draft);
    await rename(draft, path);
  } finally {
    await discardDraft();
    await release();
  }
}

async function waitForLock(path: string, { emit, signal }: Watch): Promise<() => Promise<void>> {
  for (let attempt = 0; ; attempt++) {
    signal?.throwIfAborted();
    try {
      return await lock(path, { realpath: false, stale: LOCK_STALE_MS });
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "ELOCKED") throw error;
    }
    if (attempt === 0) emit({ type: "notice", message: `Waiting for another run that is fetching ${path}.` });
    await sleep(LOCK_POLL_MS);
  }
}
