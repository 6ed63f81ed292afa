import { join } from "node:path";
import type { Skill } from "../../src/skills/skill.ts";

export function skillIn(folder: string, text = "Summarise support tickets for the team."): Skill {
  const path = join(folder, "SKILL.md");
  return {
    kind: "skill",
    name: "triage",
    description: "Triage",
    path,
    text,
    bodyStart: 0,
    frontmatter: {},
    host: "other",
  };
}

export function numberedTasks(count: number, extra = (_: number) => ({})) {
  return Array.from({ length: count }, (_, n) => ({
    id: `t${n}`,
    task_input: `What is ${n}+${n * 7}?`,
    expected_behavior: "Gives the sum",
    source: "golden",
    ...extra(n),
  }));
}

export const jsonl = (values: unknown[]) => values.map((value) => `${JSON.stringify(value)}\n`).join("");
export const idsOf = (tasks) => tasks.map(({ id }) => id);
