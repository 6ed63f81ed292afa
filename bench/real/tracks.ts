import { tmpdir } from "node:os";
import type { Splits } from "../../src/core/task.ts";
import { workspaceAt } from "../../src/core/workspace.ts";
import { loadGolden } from "../../src/datasets/golden.ts";
import { loadSkill } from "../../src/skills/load.ts";

/** One skill with its tasks. The sizes are what one core can pay for. */
export interface Track {
  title: string;
  evalModel: string;
  /** An answer is cut here and graded as it stands. Every answer that meets all its criteria fits. */
  answerTokens: number;
  sizes: { train: number; val: number; test: number };
  /** The tasks whose answers a rival's proposer reads at once. */
  shown: number;
  /** The tokens after which a rival starts no further step. */
  budget: number;
  file?: { path: string; inputColumn: string; answerColumn: string };
}

export const PROPOSER = "SmolLM3-3B";

export const TRACKS: Record<string, Track> = {
  "banking-intent": {
    title: "BANKING77",
    evalModel: "SmolLM2-1.7B",
    answerTokens: 12,
    sizes: { train: 24, val: 10, test: 32 },
    shown: 5,
    budget: 9000,
    file: { path: "examples/banking-intent/evals/banking77-subset.csv", inputColumn: "text", answerColumn: "category" },
  },
  "order-number": {
    title: "Order numbers (Chinese)",
    evalModel: "SmolLM2-1.7B",
    answerTokens: 28,
    sizes: { train: 16, val: 6, test: 16 },
    shown: 4,
    budget: 8000,
  },
  "stock-check": {
    title: "Stock check (a tool)",
    evalModel: "SmolLM3-3B",
    answerTokens: 28,
    sizes: { train: 6, val: 4, test: 8 },
    shown: 3,
    budget: 11_000,
  },
};

export const skillPathOf = (id: string): string => `examples/${id}/SKILL.md`;

/** The product's own split, which keeps near-duplicates together, cut down to the track's sizes. */
export async function splitsOf(id: string, seed: number): Promise<Splits> {
  const { file, sizes } = TRACKS[id];
  const skill = await loadSkill(skillPathOf(id));
  const { splits } = await loadGolden(file?.path, {
    ...file,
    skill,
    seed,
    pinned: new Map(),
    workspace: workspaceAt(tmpdir()),
  });
  return {
    train: splits.train.slice(0, sizes.train),
    val: splits.val.slice(0, sizes.val),
    holdout: splits.holdout.slice(0, sizes.test),
  };
}
