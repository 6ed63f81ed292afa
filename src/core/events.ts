export type Stage = "prepare" | "dataset" | "judge" | "search" | "select" | "gate" | "holdout";

/** Everything the library has to say while it works. Only the command line turns these into text. */
export type EvolveEvent = { skill?: string } & (
  | { type: "stage"; stage: Stage; detail: string }
  /** Progress within the current stage; bytes for a download, otherwise tasks. */
  | { type: "progress"; done: number; total: number }
  | { type: "score"; score: number; detail: string }
  | { type: "spend"; calls: number; cost: number | null; expectedCalls: number }
  | { type: "notice"; message: string }
);

export type Emit = (event: EvolveEvent) => void;
