import { lstatSync } from "node:fs";
import { basename, dirname, join, posix } from "node:path";
import { findCredentials } from "../core/secrets.ts";
import { folderOf, isWithheld, ownFiles } from "./files.ts";
import { readFrontmatter } from "./frontmatter.ts";
import { ancestors, isInside, pathsIn } from "./paths.ts";
import { FOLDER_VARIABLE } from "./references.ts";
import type { Edit, Skill, SkillFiles } from "./skill.ts";

/** A proposer has to read what it edits. */
export const MAX_EDITABLE: Readonly<Record<"files" | "each" | "together", number>> = {
  files: 40,
  each: 60_000,
  together: 200_000,
};

/** An agent loads a file of such a name by itself, also from a copy in the run folder. */
const LOADED_BY_NAME = /^(?:skill|agents(?:\.override)?|claude(?:\.local)?|gemini)\.md$/i;
/** An edit must not be able to pass a check by changing the check. */
const TEST_CODE = /(?:^|[/_.-])(?:tests?|specs?|conftest|fixtures?|expected)[/_.-]/i;
const CODE_FILE = /\.(?:py|sh|bash|zsh|[cm]?[jt]s|rb|pl|php|ps1|r|lua|awk|sql)$/i;
/** A name that every file system takes, at most two folders down. */
const PLAIN_PATH = /^(?:\/(?!(?:con|prn|aux|nul|com\d|lpt\d)\b)[\p{L}\p{N}][\p{L}\p{N}_.-]{0,59}(?<!\.)){2,4}$/iu;

export const isScript = (path: string): boolean => path.startsWith("scripts/");

export const isReference = (path: string): boolean =>
  /^references\/.+\.md$/i.test(path) && !LOADED_BY_NAME.test(posix.basename(path));

/** The skill with its references open to edits; its scripts too, if something is going to run them in a copy. */
export async function withEditableFiles(skill: Skill, { scripts }: { scripts: boolean }): Promise<Skill> {
  if (!folderOf(skill)) return skill;
  const found = await ownFiles(skill, (path) => isReference(path) || (scripts && isScript(path)));
  const isUnmentioned = (path: string): number => Number(!skill.text.includes(path));
  const editable: SkillFiles = {};
  let room = MAX_EDITABLE.together;
  for (const [path, text] of Object.entries(found).sort(([a], [b]) => isUnmentioned(a) - isUnmentioned(b))) {
    if (Object.keys(editable).length === MAX_EDITABLE.files) break;
    if (text.length > Math.min(MAX_EDITABLE.each, room) || findCredentials(text).length > 0) continue;
    if (isScript(path) && (TEST_CODE.test(path) || !isCode(path, text))) continue;
    editable[path] = text;
    room -= text.length;
  }
  return { ...skill, editable };
}

export function isCode(path: string, text: string): boolean {
  return CODE_FILE.test(path) || (text.startsWith("#!") && posix.extname(path) === "");
}

/** The file that an edit is for, as `SkillFiles` spells it; none for the skill's main file. */
export function fileOf(skill: Skill, { file = "" }: Pick<Edit, "file">): string | undefined {
  const typed = file.trim().replaceAll("\\", "/");
  const path = posix.normalize(typed.replace(new RegExp(`^${FOLDER_VARIABLE.source}`), ""));
  return [".", "skill.md", basename(skill.path).toLowerCase()].includes(path.toLowerCase()) ? undefined : path;
}

/** A file's text before any edit: empty for one that is new. */
export function baselineOf({ editable = {} }: Skill, path: string): string {
  return (Object.hasOwn(editable, path) && editable[path]) || "";
}

/** Where the text that edits may change begins: past the BOM, and in the main file past the frontmatter. */
export function bodyStartOf(text: string, file: string | undefined): number {
  return file === undefined ? readFrontmatter(text).bodyStart : Number(text.startsWith("\uFEFF"));
}

/** Why no edit may write this path, in words for the proposer. `alongside` are the other paths being written. */
export function whyClosed(skill: Skill, path: string, alongside: string[]): string | undefined {
  if (!skill.editable) return `Only ${basename(skill.path)} can be edited: leave \`file\` out.`;
  if (Object.hasOwn(skill.editable, path) || (isReference(path) && canCreate(skill, path, alongside))) return undefined;
  const open = [basename(skill.path), ...Object.keys(skill.editable)].join(", ");
  return `That file cannot be edited. Edit one of ${open}, or create references/NAME.md under a new, plain name.`;
}

/** Nothing is in the way, even where case is ignored, and no link leads the path elsewhere. */
export function canCreate(skill: Skill, path: string, alongside: string[]): boolean {
  if (!PLAIN_PATH.test(`/${path}`) || isWithheld(skill, path)) return false;
  const holds = (a: string, b: string): boolean => `${b.toLowerCase()}/`.startsWith(`${a.toLowerCase()}/`);
  if (alongside.some((other) => other !== path && (holds(other, path) || holds(path, other)))) return false;
  const folder = dirname(skill.path);
  const target = join(folder, path);
  return ancestors(target)
    .filter((step) => step !== folder && isInside(folder, step))
    .every((step) =>
      pathsIn(dirname(step))
        .filter((present) => present.toLowerCase() === step.toLowerCase())
        .every((present) => present === step && step !== target && lstatSync(step).isDirectory()),
    );
}
