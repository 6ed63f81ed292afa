import { join } from "node:path";
import { EvolveError } from "../../core/errors.ts";
import { type Shard, shardSuffix } from "./options.ts";

const SHARE = "BEGIN; SELECT count(*) FROM sqlite_master";
const EXCLUDE = "BEGIN EXCLUSIVE";

/**
 * Runs `work` while no other audit can. An open SQLite transaction is the portable way to hold one of the system's own
 * file locks, which end with their process however it dies. Shards share the workspace's lock, and each has its own.
 */
export async function whileLocked<T>(folder: string, shard: Shard | undefined, work: () => Promise<T>): Promise<T> {
  const { DatabaseSync } = await import("@photostructure/sqlite");
  const held: InstanceType<typeof DatabaseSync>[] = [];
  const hold = (name: string, statement: string): void => {
    const database = new DatabaseSync(join(folder, `${name}.lock`), { timeout: 200 });
    held.push(database);
    try {
      database.exec(statement);
    } catch (cause) {
      if (!(cause instanceof Error && cause.message.includes("database is locked"))) throw cause;
      throw new EvolveError("Another audit is already running in this workspace.", {
        hint: "Wait for it to end. Its lock goes with its process, so there is nothing to delete.",
        cause,
      });
    }
  };
  try {
    if (shard) hold("audit", SHARE);
    hold(`audit${shardSuffix(shard)}`, EXCLUDE);
    return await work();
  } finally {
    for (const database of held) database.close();
  }
}
