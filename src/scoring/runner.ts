import type { Task } from "../core/task.ts";
import type { SkillFiles } from "../skills/skill.ts";

export interface ToolStep {
  name: string;
  arguments: string;
  result: string;
  /** `captured` is a write that was kept instead of run; `unavailable` is a call that nothing had recorded. */
  outcome: "served" | "captured" | "unavailable" | "skill-file";
}

export interface Answer {
  text: string;
  steps: ToolStep[];
  /** Prompt and completion tokens over all the model's calls; null when the runner cannot tell. */
  tokens: number | null;
}

/**
 * Answers one task with the given whole skill file, or with no skill when that is null. Each `sample` is a new draw.
 * `files` are the skill's other files, where they differ from those on disk. Rejects with CallFailed when there is no answer to grade.
 */
export type Runner = (skillText: string | null, task: Task, sample: string, files?: SkillFiles) => Promise<Answer>;

/** Low enough to keep noise down, and above zero so that a repeat is a new draw. */
export const TEMPERATURE = 0.3;
