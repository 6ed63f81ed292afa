import { UsageError } from "../core/errors.ts";
import { findCredentials } from "../core/secrets.ts";
import { baselineOf, canCreate, isCode, isReference, isScript, whyClosed } from "./editable.ts";
import { additionFaults } from "./rules/additions.ts";
import { type Change, changesOf, type TaskContext, versionOf } from "./rules/change.ts";
import { commandFaults } from "./rules/commands.ts";
import { mentionFaults, reachableFiles } from "./rules/folder.ts";
import { instructionFaults } from "./rules/instructions.ts";
import { lossFaults } from "./rules/losses.ts";
import { quotationFaults } from "./rules/quotations.ts";
import { ownFaults, shapeFaults } from "./rules/shape.ts";
import { growthFaults, sizeFaults } from "./rules/size.ts";
import type { Fault, Skill, SkillFiles } from "./skill.ts";

export { sizeLimit } from "./rules/size.ts";
export type { TaskContext };

const RULES: ((change: Change) => Fault[])[] = [
  sizeFaults,
  shapeFaults,
  lossFaults,
  instructionFaults,
  additionFaults,
  commandFaults,
  quotationFaults,
];
const RUNAWAY_CHARACTERS = 100_000;

/** What is wrong with the file as it stands. These are reported, and never held against a candidate. */
export function baselineFaults(skill: Skill): Fault[] {
  return ownFaults(skill, versionOf(skill.text));
}

/** The constraints that the candidate breaks, in any of its files, and the baseline did not. */
export function candidateFaults(skill: Skill, text: string, context: TaskContext, files: SkillFiles = {}): Fault[] {
  const paths = Object.keys(files);
  if (text === skill.text && paths.length === 0) return [];
  const closed = paths.flatMap((path) => {
    const message = whyClosed(skill, path, paths);
    return message ? [inFile(path, { rule: "file", message })] : [];
  });
  return closed.length > 0 ? closed : contentFaults(skill, text, context, files);
}

/** The constraints on a skill written from nothing. `scripts` says that something will check its code in a copy. */
export function draftFaults(
  draft: Skill,
  context: TaskContext,
  files: SkillFiles,
  { scripts }: { scripts: boolean },
): Fault[] {
  const closed = Object.entries(files).flatMap(([path, text]) => {
    const isAllowed = isReference(path) || (scripts && isScript(path) && isCode(path, text));
    if (isAllowed && canCreate(draft, path, Object.keys(files))) return [];
    const message = `A draft may hold only references/NAME.md${scripts ? " and code under scripts/" : ""}.`;
    return [inFile(path, { rule: "file", message })];
  });
  if (closed.length > 0) return closed;
  const blank = { ...draft, text: "", bodyStart: 0, editable: {} };
  const faults = contentFaults(blank, draft.text, context, files);
  const own = baselineFaults(draft).filter(({ rule }) => rule !== "fence");
  return [...own, ...faults.filter(({ rule }) => rule !== "growth" && rule !== "frontmatter")];
}

function contentFaults(skill: Skill, text: string, context: TaskContext, files: SkillFiles): Fault[] {
  const sizes = [{ before: skill.text.length, after: text.length }];
  for (const [path, after] of Object.entries(files)) {
    sizes.push({ before: baselineOf(skill, path).length, after: after.length });
  }
  // A runaway reply is turned away before any time goes into reading it.
  if (sizes.some(({ before, after }) => after > before + RUNAWAY_CHARACTERS)) {
    return [{ rule: "size", message: `A file grew by over ${RUNAWAY_CHARACTERS} characters.` }];
  }

  const reached = reachableFiles(text, Object.keys(files).length > 0 ? { ...skill.editable, ...files } : {});
  // Text counts as moved only into a file where an agent will still come upon it.
  const sharesText = (path: string): boolean => reached.has(path) && !isScript(path);
  const faults = changesOf(skill, text, context, files, sharesText).flatMap(changeFaults);
  const isTooLarge = faults.some(({ rule }) => rule === "size" || rule === "growth");
  return [...faults, ...(isTooLarge ? [] : growthFaults(sizes)), ...mentionFaults(skill, text, files, reached)];
}

function changeFaults(change: Change): Fault[] {
  const { file, before, after } = change;
  if (after.text === before.text && file === undefined) return [];
  return RULES.flatMap((rule) => rule(change)).map((fault) => (file === undefined ? fault : inFile(file, fault)));
}

/** A fault's `line` is one of the main file, so another file's goes in the message. */
function inFile(path: string, { rule, message, line }: Fault): Fault {
  return { rule, message: `In ${path}${line ? `, line ${line}` : ""}: ${message}` };
}

/** The whole skill goes to the provider, so one that holds a real credential is not used at all. */
export function refuseCredentials(skill: Skill): void {
  const found = findCredentials(skill.text).map(({ kind, line }) => `a ${kind} on line ${line}`);
  if (found.length === 0) return;
  throw new UsageError(`${skill.path} seems to hold a real credential: ${found.slice(0, 5).join(", ")}`, {
    hint: "Nothing was sent. Put it in an environment variable, or write a placeholder such as YOUR_API_KEY.",
  });
}
