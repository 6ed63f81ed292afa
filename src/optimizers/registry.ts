import type { Optimizer } from "./search.ts";

/** Loaded on use, since each brings Ax with it. */
export const OPTIMIZERS = {
  edits: async (): Promise<Optimizer> => (await import("./edits/optimizer.ts")).optimizeWithEdits,
  gepa: async (): Promise<Optimizer> => (await import("./gepa.ts")).optimizeWithGepa,
  mipro: async (): Promise<Optimizer> => (await import("./mipro/optimizer.ts")).optimizeWithMipro,
  genome: async (): Promise<Optimizer> => (await import("./genome/optimizer.ts")).optimizeWithGenome,
};

export type OptimizerName = keyof typeof OPTIMIZERS;
