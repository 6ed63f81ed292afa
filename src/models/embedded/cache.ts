import { existsSync } from "node:fs";
import { rename, rm } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import envPaths from "env-paths";
import type { Emit } from "../../core/events.ts";
import { inTurn } from "../../core/lock.ts";

export interface Watch {
  emit: Emit;
  signal?: AbortSignal | undefined;
}

export function cachePath(name: string): string {
  const { XDG_CACHE_HOME } = process.env;
  // env-paths reads the variable on Linux only.
  const folder = XDG_CACHE_HOME ? join(XDG_CACHE_HOME, "evolve-skill") : envPaths("evolve-skill", { suffix: "" }).cache;
  return resolve(folder, name);
}

/** Has `build` make a file or folder under a draft name, unless it exists. It appears whole or not at all. */
export async function buildOnce(path: string, watch: Watch, build: (draft: string) => Promise<void>): Promise<void> {
  if (existsSync(path)) return;
  const draft = `${path}.partial`;
  const discardDraft = (): Promise<void> => rm(draft, { recursive: true, force: true });
  const onWait = (): void =>
    watch.emit({ type: "notice", message: `Waiting for another run that is fetching ${path}.` });
  await inTurn(join(dirname(path), "locks", basename(path)), { signal: watch.signal, onWait }, async () => {
    if (existsSync(path)) return;
    try {
      await discardDraft();
      await build(draft);
      await rename(draft, path);
    } finally {
      await discardDraft();
    }
  });
}
