import { posix } from "node:path";
import { z } from "zod";
import { CallFailed } from "../../core/errors.ts";
import { excerpt } from "../../core/excerpt.ts";
import { fieldsOf, stringOf } from "../../core/json.ts";
import { redact } from "../../core/secrets.ts";
import { ask } from "../../models/program.ts";
import type { RejectedEdit } from "../../reports/run-record.ts";
import { fileOf } from "../../skills/editable.ts";
import { withLf } from "../../skills/lines.ts";
import type { Edit, SkillFiles } from "../../skills/skill.ts";
import { describeFailures, describeSkill, type Failure, WRITING_RULES } from "../feedback.ts";
import type { Search } from "../search.ts";
import type { Share } from "./briefs.ts";

const INSTRUCTIONS = `An AI assistant follows the skill, and its answers failed some criteria. Propose one small edit to the skill for each cause of failure. Each must work alone.
- fixes: the ids of the criteria that it fixes.
- reason: why the answers failed, in a few words.
- find: "" to add a line; or wrong or vague text of the skill, copied exactly.
- replace: the new instruction, as a direct order. If few characters may be added, shorten the text that you replace.
For recipes: {"fixes": ["units"], "reason": "Weights were in ounces.", "find": "", "replace": "- Give every weight in grams."}
${WRITING_RULES}`;

const ABOUT_FILES = `The answers also used the files shown. To edit one, give its path as "file" and copy "find" from it; for the skill itself, "file" is "". Correct a fault in the file that has it.`;

/** Tries made side by side each get another, so that their edits differ by more than wording. */
const APPROACHES = [
  "State each rule plainly, with every detail that the criterion asks for.",
  "Show the form of a good answer, as a pattern with blanks to fill.",
  "Name the mistake that the answers make, and say what to do instead.",
  "Look for a line that misleads the assistant, or that it overlooks, and change or remove it.",
];

const REJECTIONS_SHOWN = 12;
const FILE_CHARACTERS = 24_000;

/** The cause comes first, so that the model has named it by the time it writes the edit. */
const wholeEdit = z.object({ fixes: z.array(z.string()), reason: z.string(), find: z.string(), replace: z.string() });

/** Only `replace` cannot be done without: taking its absence for "" would delete text. */
function filledIn(edit: unknown): unknown {
  const { file, find, replace, fixes, reason } = fieldsOf(edit);
  const claims = [fixes ?? []].flat().flatMap((id) => (typeof id === "object" ? [] : String(id)));
  return { file: stringOf(file), find: find ?? "", replace, fixes: claims, reason: stringOf(reason) };
}

/** One malformed edit does not cost the good ones. With no good one, the model is shown what was wrong. */
function readable(edits: unknown): unknown {
  if (!Array.isArray(edits)) return edits;
  const filled = edits.map(filledIn);
  const whole = filled.filter((edit) => wholeEdit.safeParse(edit).success);
  return whole.length > 0 ? whole : filled;
}

/** Every field is asked for, and a server that enforces the schema sends them all. */
function replyShape(hasFiles: boolean): z.ZodType<{ edits: Edit[] }> {
  const edit = hasFiles ? z.object({ file: z.string(), ...wholeEdit.shape }) : wholeEdit;
  return z.object({ edits: z.preprocess(readable, z.array(edit)) });
}

function describeRejection({ edit, why }: RejectedEdit): string {
  return `- ${JSON.stringify(excerpt(edit.replace || `(remove) ${edit.find}`, 200))}: ${why}`;
}

/** What a proposer is told in one call. */
export interface Brief {
  /** The skill with the edits kept so far. */
  text: string;
  files?: SkillFiles;
  failures: Failure[];
  rejected: RejectedEdit[];
  /** Counts the search's tries from 1. Each is a new sample, from another angle. */
  attempt: number;
}

/** The other files that the failing answers used, the most used first, as many as are affordable. An edit to any other would change none of those answers. */
export function filesToShow({ skill }: Search, { files, failures }: Pick<Brief, "files" | "failures">): SkillFiles {
  const answers = [...new Set(failures.flatMap(({ failed }) => failed.map(({ answer }) => answer)))];
  // A runner that cannot count tokens cannot see steps either, so its answers may have used any file that the skill names.
  const uses = (path: string): number =>
    answers.filter(({ steps, tokens }) =>
      tokens === null ? skill.text.includes(path) : steps.some((step) => step.arguments.includes(posix.basename(path))),
    ).length;
  const used = Object.entries({ ...skill.editable, ...files }).filter(([path]) => uses(path) > 0);
  const shown: SkillFiles = {};
  let room = FILE_CHARACTERS;
  for (const [path, text] of used.sort(([a], [b]) => uses(b) - uses(a))) {
    if (text.length > room) continue;
    shown[path] = redact(withLf(text));
    room -= text.length;
  }
  return shown;
}

/** Asks for edits to `text`. */
export async function proposeEdits(search: Search, brief: Brief & Share): Promise<Edit[]> {
  const { text, failures, rejected, attempt } = brief;
  const failing = failures.map((failure) => failure.criterion);
  const relevant = rejected
    .filter(({ edit }) => edit.fixes.some((id) => failing.includes(id)))
    .slice(-REJECTIONS_SHOWN);
  const files = Object.entries(filesToShow(search, brief));
  const { edits } = await ask(search.proposer, {
    instructions: files.length > 0 ? `${INSTRUCTIONS}\n${ABOUT_FILES}` : INSTRUCTIONS,
    input: {
      ...describeSkill(search, text),
      ...Object.fromEntries(files.map(([path, content], at) => [`file${at + 1}`, `Path: ${path}\n\n${content}`])),
      ...(relevant.length > 0 && { rejectedEdits: relevant.map(describeRejection).join("\n") }),
      ...describeFailures(failures, brief.examples),
      approach: APPROACHES[(attempt - 1) % APPROACHES.length] ?? "",
    },
    output: replyShape(files.length > 0),
    maxTokens: Math.min(4000, 600 + 300 * failures.length),
    temperature: 0.7,
    sample: `${search.seed}/edits/${attempt}`,
  });
  return edits.map(({ file: named, ...edit }) => {
    const file = fileOf(search.skill, { file: named });
    return { ...(file && { file }), ...edit };
  });
}

/** The results of calls made side by side. An unusable reply costs only its own, unless none is usable. */
export async function gathered<T>(calls: Promise<T[]>[]): Promise<T[]> {
  const results = await Promise.allSettled(calls);
  const errors = results.flatMap((result): unknown[] => (result.status === "rejected" ? [result.reason] : []));
  const fatal = errors.find((error) => !(error instanceof CallFailed));
  if (fatal || (errors.length > 0 && errors.length === results.length)) throw fatal ?? errors[0];
  return results.flatMap((result) => (result.status === "fulfilled" ? result.value : []));
}
