import { basename, dirname, join } from "node:path";
import { redact } from "../core/secrets.ts";
import { listSkills, type SkillSearch } from "./find.ts";
import { yamlMapping } from "./frontmatter.ts";
import { hostHomes } from "./hosts.ts";
import { readHostFile, settingsAt, withSlashes } from "./paths.ts";
import type { Skill, SkillHost } from "./skill.ts";

/** Hermes shows a description of up to 60 characters whole, and cuts a longer one to 57 and three dots. */
export const HERMES_SHOWS = 57;
const CLAUDE_CODE_SHOWS = 1536;
/** These hosts also load the folders that belong to none, such as .agents/skills. */
const READ_SHARED_FOLDERS: SkillHost[] = ["codex", "copilot", "openclaw"];

/** A skill among the others that its host offers the model. */
export interface Library {
  skill: Skill;
  others: Skill[];
}

export const isHiddenFromModel = ({ frontmatter }: Skill): boolean =>
  [true, "true"].some((yes) => frontmatter["disable-model-invocation"] === yes);

/** What the model reads of a skill's description when it chooses among skills. */
export function shownDescription(host: SkillHost, skill: Pick<Skill, "description" | "frontmatter">): string {
  const { when_to_use: when } = skill.frontmatter;
  const whole =
    host === "claude-code" && typeof when === "string" ? `${skill.description} - ${when}` : skill.description;
  const characters = [...whole.replace(/\s+/g, " ").trim()];
  if (host === "hermes" && characters.length > HERMES_SHOWS + 3)
    return `${characters.slice(0, HERMES_SHOWS).join("")}...`;
  return characters.slice(0, host === "claude-code" ? CLAUDE_CODE_SHOWS : undefined).join("");
}

/** One line a skill, by name, as its host lists them. */
export function listingOf(host: SkillHost, skills: Skill[]): string {
  return skills
    .toSorted((a, b) => (a.name < b.name ? -1 : 1))
    .map((skill) => `- ${skill.name}: ${redact(shownDescription(host, skill))}`)
    .join("\n");
}

const profileOf = ({ path }: Skill): string | undefined => /\/profiles\/([^/]+)\/skills\//.exec(withSlashes(path))?.[1];

function sharesHost(skill: Skill, other: Skill): boolean {
  if (skill.host === "other") return true;
  if (other.host === "other") return READ_SHARED_FOLDERS.includes(skill.host);
  return other.host === skill.host && profileOf(other) === profileOf(skill);
}

function switchedOff(skill: Skill): string[] {
  if (skill.host !== "hermes") return [];
  const profile = profileOf(skill);
  const config = join(hostHomes().hermes, ...(profile ? ["profiles", profile] : []), "config.yaml");
  return settingsAt(readHostFile(config, yamlMapping), "skills", "disabled");
}

/** With --skills-dir, the library is what those folders hold. A skill of no known host is set among all that are found. */
export async function libraryOf(skill: Skill, search: SkillSearch): Promise<Library> {
  const { skills } = await listSkills(search);
  const parent = dirname(dirname(skill.path));
  const isInUnlistedFolder = basename(parent) === "skills" && !skills.some(({ path }) => path === skill.path);
  const siblings = isInUnlistedFolder ? (await listSkills({ skillsDirs: [parent] })).skills : [];
  const offered = [...siblings, ...skills.filter((other) => search.skillsDirs?.length || sharesHost(skill, other))];
  const taken = new Set([skill.name, ...switchedOff(skill)]);
  const others = offered.filter(
    (other) => !isHiddenFromModel(other) && !taken.has(other.name) && taken.add(other.name),
  );
  return { skill, others };
}
