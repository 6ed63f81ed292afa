import { join } from "node:path";
import type { Emit } from "../core/events.ts";
import { digest } from "../core/hash.ts";
import { inTurn } from "../core/lock.ts";
import type { Plan } from "./plan.ts";

/** Two processes that would ask the same questions take turns, so that the second reads the first's replies for free. */
export function takingTurns<T>(
  { workspace, skill }: Plan,
  job: { what: string; key: unknown },
  { signal, emit }: { signal: AbortSignal; emit: Emit },
  work: () => Promise<T>,
): Promise<T> {
  const detail = `waiting for another process that is ${job.what}`;
  const onWait = (): void => emit({ type: "stage", stage: "prepare", detail, skill: skill.name });
  return inTurn(join(workspace.cache, "locks", digest(job)), { signal, onWait }, work);
}
