import { type CallFailed, ProviderError } from "../core/errors.ts";
import type { Emit } from "../core/events.ts";
import type { Task } from "../core/task.ts";
import type { Generation, Population } from "../memory/genome/population.ts";
import type { Model } from "../models/chat.ts";
import type { KeptEdit, RejectedEdit } from "../reports/run-record.ts";
import type { Evaluate } from "../scoring/evaluate.ts";
import type { Edit, Fault, Skill, SkillFiles } from "../skills/skill.ts";

/** All that an optimizer is given. The holdout is not here, so no optimizer can see it. */
export interface Search {
  skill: Skill;
  train: Task[];
  val: Task[];
  seed: number;
  iterations: number | undefined;
  goal: string | undefined;
  /** What earlier runs tried on this text and rejected. */
  rejectedBefore: RejectedEdit[];
  /** Edits that a holdout confirmed elsewhere, to try first and validate like any other. */
  lessons: Edit[];
  /** What keeps going wrong in everyday use, for the proposer. */
  insights: string[];
  /** The tasks come from the user's conversations. */
  privateTasks: boolean;
  /** The skill's genomes so far, for `genome`. */
  population?: Population;
  proposer: Model;
  /** The proposer is the embedded model, which needs its work in smaller steps. */
  smallProposer: boolean;
  /** The proposer is on a server of the user's, which may take one call at a time and hold a small model. */
  ownServer?: boolean;
  /** Rejects with CapReached, before paying, when the attempts do not fit in `room`. */
  evaluate: Evaluate;
  /** How many more answers the search can afford. */
  room(): number;
  faultsOf(candidateText: string, files?: SkillFiles): Fault[];
  emit: Emit;
}

export interface Candidate {
  text: string;
  /** The skill's other files that it changes. */
  files?: SkillFiles;
  kept: KeptEdit[];
  /** Its gain on the training tasks, allowing for the luck of being chosen. With it, validation can stop early. */
  expected?: { gain: number; error: number };
}

export interface SearchResult {
  /** Changed texts for the validation tasks to choose among; none when nothing helped. */
  finalists: Candidate[];
  rejected: RejectedEdit[];
  rounds: number;
  /** Why the search ended, as a clause: "the cap left no room for more". */
  stopped: string;
  /** What `genome` bred last, for the journal. */
  generation?: Generation;
}

export type Optimizer = (search: Search) => Promise<SearchResult>;

export const OUT_OF_ROOM = "the cap left no room for more";

/** A proposer that never gave a usable reply says nothing about the skill, so the run has no verdict. */
export function proposerFailed(cause: CallFailed | undefined): ProviderError {
  return new ProviderError(`The optimizer model gave no usable proposal. ${cause?.message ?? ""}`, {
    hint: "Try again with another --optimizer-model; the answers already paid for are kept.",
    cause,
  });
}
