import { join } from "node:path";
import { EvolveError } from "../../core/errors.ts";
import { tryLock } from "../../core/lock.ts";
import { type Shard, shardSuffix } from "./options.ts";

/** Two audits that start at the same instant would otherwise both give way. */
const WAIT_MS = 200;

/** Runs `work` while no other audit can. Shards share the workspace's lock, and each has its own. */
export async function whileLocked<T>(folder: string, shard: Shard | undefined, work: () => Promise<T>): Promise<T> {
  const releases: (() => void)[] = [];
  async function hold(name: string, how: "shared" | "alone"): Promise<void> {
    const release = await tryLock(join(folder, `${name}.lock`), how, WAIT_MS);
    if (release) return void releases.push(release);
    throw new EvolveError("Another audit is already running in this workspace.", {
      hint: "Wait for it to end. Its lock goes with its process, so there is nothing to delete.",
    });
  }
  try {
    if (shard) await hold("audit", "shared");
    await hold(`audit${shardSuffix(shard)}`, "alone");
    return await work();
  } finally {
    for (const release of releases) release();
  }
}
