import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { EvolveError, messageOf } from "./errors.ts";

const POLL_MS = 300;
const TAKE = { shared: "BEGIN; SELECT count(*) FROM sqlite_master", alone: "BEGIN EXCLUSIVE" };

/**
 * Takes a lock and returns its release, or undefined while another holds it. An open SQLite transaction is the portable
 * way to hold one of the system's own file locks, which end with their process however it dies.
 */
export async function tryLock(path: string, how: keyof typeof TAKE, waitMs = 0): Promise<(() => void) | undefined> {
  const { DatabaseSync } = await import("@photostructure/sqlite");
  mkdirSync(dirname(path), { recursive: true });
  let database: InstanceType<typeof DatabaseSync> | undefined;
  try {
    database = new DatabaseSync(path, { timeout: waitMs });
    database.exec(`PRAGMA journal_mode = MEMORY; ${TAKE[how]}`);
    return () => database?.close();
  } catch (cause) {
    database?.close();
    if (messageOf(cause).includes("database is locked")) return undefined;
    throw new EvolveError(`Cannot lock ${path}: ${messageOf(cause)}`, {
      hint: "Check the disk's free space and the folder's permissions, then run the same command.",
      cause,
    });
  }
}

/** Does `work` once no other holder of the lock is at it. `onWait` is called once, if there is one. */
export async function inTurn<T>(
  path: string,
  { signal, onWait }: { signal?: AbortSignal; onWait(): void },
  work: () => Promise<T>,
): Promise<T> {
  let release = await tryLock(path, "alone");
  if (!release) onWait();
  while (!release) {
    await sleep(POLL_MS * (0.5 + Math.random()));
    signal?.throwIfAborted();
    release = await tryLock(path, "alone");
  }
  return work().finally(release);
}
