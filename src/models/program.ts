import type { z } from "zod";
import type { Model } from "./chat.ts";

export interface Step<T> {
  instructions: string;
  /** Shown in this order, each between tags of its name. Put fixed text first, so that servers can cache it. */
  input: Record<string, string>;
  /** An object. */
  output: z.ZodType<T>;
  maxTokens: number;
  temperature: number;
  sample: string;
}

/** One structured step. Throws CallFailed("unreadable") when the reply still breaks the schema after its repairs. */
export async function ask<T>(model: Model, step: Step<T>): Promise<T> {
  const { runStep } = await import("./ax-step.ts");
  return runStep(model, step);
}
