import { findCredentials } from "../../core/secrets.ts";
import { overlaps } from "../../health/overlap.ts";
import { percent } from "../../reports/format.ts";
import { baselineFaults } from "../../skills/constraints.ts";
import { missingReferences } from "../../skills/files.ts";
import type { Skill } from "../../skills/skill.ts";

export async function faultsOf(skill: Skill): Promise<string[]> {
  const atLine = (line: number | undefined, message: string): string => (line ? `line ${line}: ${message}` : message);
  return [
    ...baselineFaults(skill).map(({ line, message }) => atLine(line, message)),
    ...findCredentials(skill.text).map(({ line, kind }) => atLine(line, `it holds a credential (${kind})`)),
    ...(await missingReferences(skill)).map((path) => `it refers to ${path}, which is not there`),
  ];
}

/** Each skill's near-duplicates, by its path. A skill installed for two hosts is no duplicate: neither sees both. */
export function twinsIn(skills: Skill[], least: number): Map<string, string[]> {
  const twins = new Map<string, string[]>();
  const texts = skills.map(({ description, text, bodyStart }) => `${description}\n${text.slice(bodyStart)}`);
  for (const { first, second, share } of overlaps(texts, least)) {
    const [one, other] = [skills[first], skills[second]];
    if (!one || !other || (one.host !== other.host && one.host !== "other" && other.host !== "other")) continue;
    for (const [skill, twin] of [
      [one, other],
      [other, one],
    ] as const) {
      const name = twin.name === skill.name ? twin.path : twin.name;
      twins.set(skill.path, [
        ...(twins.get(skill.path) ?? []),
        `${percent(share)} of its wording is shared with ${name}`,
      ]);
    }
  }
  return twins;
}
