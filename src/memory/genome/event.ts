import { z } from "zod";
import { stamp } from "../journal-stamp.ts";
import { type Generation, isGeneration } from "./population.ts";

/** A new generation of genomes, bred by a run or from recorded outcomes. */
export const generationEvent = z
  .object({
    ...stamp,
    type: z.literal("generation"),
    /** A skill, or a kind of task. */
    name: z.string(),
    /** The key of the run that bred it. */
    run: z.string().optional(),
    generation: z.number(),
    stale: z.number(),
    genomes: z.array(z.string()),
    earned: z.custom<Generation["earned"]>().optional(),
  })
  .refine((event): boolean => isGeneration(event));
