import { readFrontmatter } from "../../src/skills/frontmatter.ts";
import type { Edit, Skill } from "../../src/skills/skill.ts";

export const HEAD = "---\nname: demo\ndescription: A demo.\n---\n";

export function skillOf(text: string): Skill {
  const { bodyStart, data } = readFrontmatter(text);
  const identity = { name: "demo", description: "A demo.", path: "/skills/demo/SKILL.md" };
  return { ...identity, kind: "skill", host: "other", text, bodyStart, frontmatter: data };
}

export const edit = (find: string, replace: string): Edit => ({ find, replace, fixes: [], reason: "" });
