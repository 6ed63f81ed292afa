import type { Optimizer } from "./search.ts";

/** Loaded on use, since each brings Ax with it. */
export const OPTIMIZERS = {
  edits: async (): Promise<Optimizer> => (await import("./edits/optimizer.ts")).optimizeWithEdits,
  gepa: async (): Promise<Optimizer> => (await import("./gepa.ts")).optimizeWithGepa,
};

export type OptimizerName = keyof typeof OPTIMIZERS;
