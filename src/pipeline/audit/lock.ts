import { join } from "node:path";
import { EvolveError } from "../../core/errors.ts";
import { tryLock } from "../../core/lock.ts";
import { checkWritable, makePrivateFolder } from "../../core/storage.ts";
import type { Workspace } from "../../core/workspace.ts";
import { type Shard, shardSuffix } from "./options.ts";

/** Two audits that start at the same instant would otherwise both give way. */
const WAIT_MS = 200;

/** Runs `work` in the audit's folder while no other audit can. Shards share the workspace's lock, and each has its own. */
export async function whileLocked<T>(
  { cache, output }: Workspace,
  shard: Shard | undefined,
  work: (folder: string) => Promise<T>,
): Promise<T> {
  checkWritable([cache, output]);
  const folder = join(cache, "audit");
  for (const each of [cache, folder]) await makePrivateFolder(each);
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
    return await work(folder);
  } finally {
    for (const release of releases) release();
  }
}
