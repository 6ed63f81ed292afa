import { isDeepStrictEqual } from "node:util";
import { readFrontmatter } from "./frontmatter.ts";
import { lineEndOf } from "./lines.ts";
import type { Fault, Skill, SkillHost } from "./skill.ts";

/** The most that the specification allows, and that Hermes, Codex and Copilot accept. */
const LONGEST = 1024;
/** Hosts that load a longer description, but refuse to save one through their own tools. */
const SAVED_UP_TO: Partial<Record<SkillHost, { most: number; unit: string; size(text: string): number }>> = {
  hermes: { most: 60, unit: "characters", size: (text) => [...text].length },
  openclaw: { most: 160, unit: "bytes", size: (text) => Buffer.byteLength(text) },
};
/** The field with its further lines, which are indented and may have blank ones between them. */
const FIELD = /^["']?description["']?[ \t]*:[^\r\n]*(?:(?:\r?\n[ \t]*)*\r?\n[ \t]+\S[^\r\n]*)*/m;
const CLOSING_LINE = /---\s*$/;

/** The whole file with this description, as one double-quoted line, which every host's parser reads alike. */
export function withDescription(skill: Skill, description: string): string {
  const head = skill.text.slice(0, skill.bodyStart);
  const line = `description: ${JSON.stringify(description)}`;
  const changed = FIELD.test(head)
    ? head.replace(FIELD, () => line)
    : head.replace(CLOSING_LINE, (closing) => line + lineEndOf(skill.text) + closing);
  return changed + skill.text.slice(skill.bodyStart);
}

/** The description as a file states it; empty when it states none. */
export function descriptionIn(text: string): string {
  const { description } = readFrontmatter(text).data;
  return typeof description === "string" ? description : "";
}

/** What is wrong with a file that should differ from the skill's in its description alone. */
export function descriptionFaults(skill: Skill, text: string): Fault[] {
  const description = descriptionIn(text);
  const { data, problem } = readFrontmatter(text);
  const isAlone =
    text === withDescription(skill, description) && isDeepStrictEqual(data, { ...skill.frontmatter, description });
  const { length } = [...description];
  const limit = SAVED_UP_TO[skill.host];
  const outgrows = limit && limit.size(skill.description) <= limit.most && limit.size(description) > limit.most;
  return [
    outgrows &&
      `The description has ${limit.size(description)} ${limit.unit}: keep it within its host's ${limit.most}.`,
    (problem || !isAlone) && "Only the description may change, and the frontmatter must be valid YAML.",
    length === 0 && "The description is empty.",
    length > LONGEST && `The description has ${length} characters, and hosts allow ${LONGEST}.`,
    /[<>]|---/.test(description) && "Some hosts refuse a description with <, > or --- in it.",
  ].flatMap((message) => (message ? [{ rule: "description", message, line: 1 }] : []));
}
