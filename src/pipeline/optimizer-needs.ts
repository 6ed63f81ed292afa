import { digest } from "../core/hash.ts";
import { appendEveryday } from "../memory/everyday/events.ts";
import { allowingExamples } from "../optimizers/mipro/exemption.ts";
import type { Search, SearchResult } from "../optimizers/search.ts";
import { comparableName } from "../sessions/skill-signals.ts";
import { constraintsFor } from "./candidate-checks.ts";
import type { Pacer } from "./pacer.ts";
import type { Plan } from "./plan.ts";

// What `mipro` and `genome` need of a run, beyond what every optimizer gets.

/** Only `mipro` may quote tasks. */
export function withExamplesAllowed(search: Search, { settings }: Plan, pacer: Pacer): Search {
  if (settings.optimizer !== "mipro") return search;
  const faultsOf = allowingExamples(
    search,
    () => pacer.rollouts.map(({ rollout }) => rollout),
    (skill, tasks) => constraintsFor(skill, tasks, settings.goal),
  );
  return { ...search, faultsOf };
}

/** A repeat of a run breeds the same generation, which counts once; one resumed under a higher cap breeds another. */
export function saveGeneration({ workspace, skill }: Plan, key: string, { generation }: SearchResult): void {
  if (!generation) return;
  const [subject, run] = [comparableName(skill.name), digest(key, generation)];
  appendEveryday(workspace, [{ type: "generation", at: Date.now(), subject, run, ...generation }]);
}
