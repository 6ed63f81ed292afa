import { excerpt } from "../../core/excerpt.ts";
import { redact } from "../../core/secrets.ts";
import { baselineOf, bodyStartOf, isScript } from "../editable.ts";
import { lineAt } from "../lines.ts";
import { bareUrls, type Outline, outlineOf } from "../markdown.ts";
import type { Fault, Skill, SkillFiles } from "../skill.ts";

/** The tasks that a search may see, by who wrote the text. */
export interface TaskContext {
  /** Requests, earlier turns and tool results. None of it may be quoted, and tool results are untrusted. */
  taskTexts: string[];
  /** Requests, criteria and the goal: they say what tasks exercise, and which hosts and commands the user named. */
  userTexts: string[];
}

export interface Version {
  text: string;
  /** The BOM and the frontmatter. */
  head: string;
  body: string;
  outline: Outline;
}

export interface Versions {
  /** Absent for the skill's main file. */
  file?: string;
  before: Version;
  after: Version;
}

/** What a candidate does to one file. */
export interface Change extends TaskContext, Versions {
  skill: Skill;
  isCode: boolean;
  /** The files between which text may move, this one among them. */
  pool: Versions[];
  /** All that the skill's author wrote, of this file's kind. */
  knownText: string;
  /** The candidate's lines that the baseline has neither here nor in a file that they left. */
  addedText: string;
  /** The characters of the lines that came from another file. */
  movedIn: number;
}

const MAX_EXCERPT = 80;

/** A search checks hundreds of candidates against one baseline. */
const baselines = new WeakMap<Skill, Map<string | undefined, Version>>();

export function versionOf(text: string, file?: string): Version {
  const bodyStart = bodyStartOf(text, file);
  const body = text.slice(bodyStart);
  const outline =
    file && isScript(file) ? { codeBlocks: [], tableRows: [], prose: [], links: bareUrls(body) } : outlineOf(body);
  return { text, head: text.slice(0, bodyStart), body, outline };
}

function versionsOf(skill: Skill, text: string, file?: string): Versions {
  const parsed = baselines.get(skill) ?? new Map<string | undefined, Version>();
  const before = parsed.get(file) ?? versionOf(file === undefined ? skill.text : baselineOf(skill, file), file);
  baselines.set(skill, parsed.set(file, before));
  return { file, before, after: versionOf(text, file) };
}

/** The main file's change, then each other file's. `sharesText` says which of those text may move to and from. */
export function changesOf(
  skill: Skill,
  text: string,
  context: TaskContext,
  files: SkillFiles,
  sharesText: (path: string) => boolean,
): Change[] {
  const all = [
    versionsOf(skill, text),
    ...Object.entries(files).map(([path, after]) => versionsOf(skill, after, path)),
  ];
  const shared = all.filter(({ file }) => file === undefined || sharesText(file));
  const linesOf = (version: Version): string[] => version.text.slice(version.head.length).split("\n");
  const trimmed = (line: string): string => line.trim();
  return all.map((versions) => {
    const isCode = versions.file !== undefined && isScript(versions.file);
    const pool = shared.includes(versions) ? shared : [versions];
    const arrived = surplus(versions.after.text.split("\n"), versions.before.text.split("\n"), trimmed);
    const left = pool.flatMap((other) =>
      other === versions ? [] : surplus(linesOf(other.before), linesOf(other.after), trimmed),
    );
    const added = surplus(arrived, left, trimmed);
    const written = Object.entries(skill.editable ?? {}).filter(([path]) => isCode || !isScript(path));
    return {
      ...context,
      ...versions,
      skill,
      isCode,
      pool,
      knownText: [skill.text, ...written.map(([, content]) => content)].join("\n"),
      addedText: added.map(trimmed).join("\n"),
      movedIn: surplus(arrived, added).reduce((sum, line) => sum + line.length + 1, 0),
    };
  });
}

/** The items that are left when each of `others` has cancelled one equal item. */
export function surplus<T>(items: T[], others: T[], keyOf: (item: T) => string = String): T[] {
  const counts = new Map<string, number>();
  for (const key of others.map(keyOf)) counts.set(key, (counts.get(key) ?? 0) + 1);
  return items.filter((item) => {
    const left = counts.get(keyOf(item)) ?? 0;
    counts.set(keyOf(item), left - 1);
    return left <= 0;
  });
}

export function matchesOf(text: string, pattern: RegExp): string[] {
  return text.match(pattern) ?? [];
}

/** One fault for each distinct piece of text, placed on the line of `source` where it stands. */
export function faultsFor(rule: string, pieces: string[], source: string, say: (shown: string) => string): Fault[] {
  return [...new Set(pieces)].map((piece) => {
    const index = source.indexOf(piece);
    return {
      rule,
      message: say(`"${excerpt(redact(piece).replace(/\p{C}/gu, " "), MAX_EXCERPT)}"`),
      ...(index >= 0 && { line: lineAt(source, index) }),
    };
  });
}
