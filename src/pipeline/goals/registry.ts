import type { Skill } from "../../skills/skill.ts";
import type { RunSettings } from "../options.ts";
import type { Goal } from "./goal.ts";
import { isNamedGoal } from "./names.ts";
import { qualityGoal } from "./quality.ts";

export async function goalOf(skill: Skill, settings: RunSettings): Promise<Goal> {
  const { goal } = settings;
  if (!isNamedGoal(goal)) return qualityGoal(skill, settings);
  if (goal === "triggering") return (await import("./triggering.ts")).triggeringGoal(skill, settings);
  return (await import("./saving.ts")).savingGoal(skill, settings, goal === "reduce_timeout" ? "time" : "tokens");
}
