import type { WorldSettings } from "./world.ts";

/** The benchmark's worlds. Each differs from the plain one in one way that is unkind to crediting edits one by one. */
export const WORLDS: Record<string, { title: string; settings: Partial<WorldSettings> }> = {
  plain: { title: "Plain", settings: {} },
  "pass-fail": { title: "One pass or fail a task", settings: { passFail: true, perTask: 2 } },
  interacting: { title: "Rules that need one another", settings: { chained: true } },
  conflicting: { title: "Rules that conflict", settings: { conflicts: 4 } },
  misaimed: { title: "Claims aimed at the wrong criterion", settings: { misaimed: 0.5 } },
  deletion: { title: "Lines that must go", settings: { forbidden: 4 } },
  restructuring: { title: "A paragraph to break up", settings: { tangled: 6 } },
  "noisy-judge": { title: "Noisy judge", settings: { judgeNoise: 0.3 } },
  "weak-proposer": { title: "Weak proposer", settings: { fixRate: 0.2, harmRate: 0.3 } },
  traceable: { title: "Harm that the proposer can see", settings: { traceable: true } },
  large: { title: "A 30 KB skill", settings: { padding: 30_000 } },
  "no-headroom": { title: "No headroom", settings: { known: 12, stated: 0.7 } },
};
