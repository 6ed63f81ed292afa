import { dirname, join } from "node:path";
import { z } from "zod";
import manifest from "../../../package.json" with { type: "json" };
import { groupsOf } from "../../core/groups.ts";
import { digest } from "../../core/hash.ts";
import { readCached } from "../../core/json.ts";
import { findCredentials } from "../../core/secrets.ts";
import { makePrivateFolder, saveFile } from "../../core/storage.ts";
import { type Overlap, overlaps } from "../../health/overlap.ts";
import { someOf } from "../../reports/audit-summary.ts";
import { percent } from "../../reports/format.ts";
import { baselineFaults } from "../../skills/constraints.ts";
import { missingReferences } from "../../skills/files.ts";
import { mentionsIn } from "../../skills/references.ts";
import type { Skill } from "../../skills/skill.ts";

const textChecks = z.object({
  faults: z.array(z.string()),
  mentions: z.array(
    z.object({ path: z.string(), line: z.string(), anchored: z.boolean(), inCommand: z.boolean().optional() }),
  ),
});

/** What follows from the skills' text alone. Parsing a library takes longer than all the rest of a warm audit. */
const savedChecks = z.object({
  key: z.string(),
  texts: z.record(z.string(), textChecks),
  overlaps: z.array(z.object({ first: z.number(), second: z.number(), share: z.number() })),
});

/** Findings in words, by the skill's path. */
type BySkill = Map<string, string[]>;

/** Two skills that one host loads, and the share of their own wording that they have in common. */
export interface Twins {
  one: Skill;
  other: Skill;
  share: number;
}

const bodyOf = ({ text, bodyStart }: Skill): string => text.slice(bodyStart);

function checkText(skill: Skill): z.infer<typeof textChecks> {
  const credentials = findCredentials(skill.text).map(({ line, kind }) => ({
    line,
    message: `it holds a credential (${kind})`,
  }));
  const faults = [...baselineFaults(skill), ...credentials].map(
    ({ line, message }) => `${line ? `line ${line}: ` : ""}${message.replace(/\.$/, "")}`,
  );
  // Mentions quote their lines, and a credential is never stored.
  return { faults, mentions: credentials.length > 0 ? [] : mentionsIn(bodyOf(skill)) };
}

/** A skill installed for two hosts is no duplicate: neither host sees both. */
function twinsAmong(skills: Skill[], pairs: Overlap[]): { twins: BySkill; overlaps: Twins[] } {
  const together = pairs.flatMap(({ first, second, share }) => {
    const [one, other] = [skills[first], skills[second]];
    if (!one || !other || (one.host !== other.host && one.host !== "other" && other.host !== "other")) return [];
    return { one, other, share };
  });
  const sides = together.flatMap(({ one, other, share }) => {
    const side = ({ name, path }: Skill, twin: Skill): { path: string; twin: string } => ({
      path,
      twin: `${twin.name === name ? twin.path : twin.name} (${percent(share)})`,
    });
    return [side(one, other), side(other, one)];
  });
  const bySkill = [...groupsOf(sides, ({ path }) => path)];
  const twins = new Map(
    bySkill.map(([path, own]) => [path, [`it shares its wording with ${someOf(own.map(({ twin }) => twin))}`]]),
  );
  return { twins, overlaps: together };
}

async function save(path: string, checks: z.infer<typeof savedChecks>): Promise<void> {
  try {
    await makePrivateFolder(dirname(path));
    await saveFile(path, JSON.stringify(checks));
  } catch {
    // It only saves time: a workspace that cannot be written still gets its answer.
  }
}

/** The faults of each skill's file, and its near-duplicates. */
export async function checkLibrary(
  skills: Skill[],
  leastOverlap: number,
  cacheFolder: string,
): Promise<{ faults: BySkill; twins: BySkill; overlaps: Twins[] }> {
  const path = join(cacheFolder, "skill-checks.json");
  const saved = savedChecks.safeParse(readCached(path)).data;
  const texts: z.infer<typeof savedChecks>["texts"] = {};
  const keys: string[] = [];
  const faults: BySkill = new Map();
  for (const skill of skills) {
    const key = digest(manifest.version, skill.text);
    const checks = saved?.texts[key] ?? checkText(skill);
    texts[key] = checks;
    keys.push(key);
    const missing = await missingReferences(skill, checks.mentions);
    faults.set(skill.path, [...checks.faults, ...missing.map((file) => `it refers to ${file}, which is not there`)]);
  }

  const key = digest(keys, leastOverlap);
  if (saved?.key === key) return { faults, ...twinsAmong(skills, saved.overlaps) };
  const pairs = overlaps(
    // The title is left out: it is the first thing that a copy is given anew.
    skills.map((skill) => `${skill.description}\n${bodyOf(skill).replace(/^\s*# .*/, "")}`),
    leastOverlap,
  );
  await save(path, { key, texts, overlaps: pairs });
  return { faults, ...twinsAmong(skills, pairs) };
}
