import { z } from "zod";
import { VERDICTS } from "../reports/run-record.ts";
import { stamp } from "./journal-stamp.ts";

/** What discovery decided about a kind of request or a skill, so that it is decided once. It quotes nobody. */
export const discoveryEvent = z.object({
  ...stamp,
  type: z.literal("discovery"),
  /** The first three are proposals. The others settle a kind of request with none. */
  action: z.enum(["draft", "merge", "retire", "reuse", "same", "decline", "fail"]),
  /** The skill that it is about; empty when there is none. */
  skill: z.string(),
  path: z.string().optional(),
  /** The kind of request, and the ids of its requests. Its words are in the private folder. */
  kind: z.object({ id: z.string(), requests: z.array(z.string()) }).optional(),
  proposal: z
    .object({
      /** From the workspace's root. */
      folder: z.string(),
      verdict: z.enum(VERDICTS),
      /** The `digest` of the skill as it was; absent for a new one. */
      baseline: z.string().optional(),
      baselineScore: z.number().nullable(),
      evolvedScore: z.number().nullable(),
      /** The path of the twin that the skill is merged into. */
      into: z.string().optional(),
      /** The heading that a merge adds to the skill at `path`, as a `digest`. */
      adds: z.string().optional(),
    })
    .optional(),
});

export type DiscoveryEvent = z.infer<typeof discoveryEvent>;
