import { basename } from "node:path";
import { closest } from "fastest-levenshtein";
import { redact } from "../core/secrets.ts";
import { baselineOf, bodyStartOf, fileOf, whyClosed } from "./editable.ts";
import { readFrontmatter } from "./frontmatter.ts";
import { lineEndOf, restoreLines, withLf } from "./lines.ts";
import type { Edit, Skill, SkillFiles } from "./skill.ts";
import { collide, placesOf, type Splice, spliced, tidied } from "./splices.ts";

export interface FailedEdit {
  edit: Edit;
  /** Written for the proposer, which can try again. */
  why: string;
}

const NO_CHANGE = "It changes nothing: make `replace` differ from the text that is there.";
const MAX_QUOTED = 200;

type Source = Pick<Skill, "text" | "bodyStart">;

/** The skill with the edits made: its whole main file, and each other file that now differs from the one on disk. */
export function applyEdits(skill: Skill, edits: Edit[]): { text: string; files: SkillFiles; failed: FailedEdit[] } {
  const reasons = new Map<number, string>();
  const files: SkillFiles = {};
  let text = skill.text;
  const targets = edits.map((edit) => fileOf(skill, edit));
  for (const file of new Set(targets)) {
    const own = [...edits.entries()].filter(([index]) => targets[index] === file);
    const closed = file && whyClosed(skill, file, Object.keys(files));
    if (closed) {
      for (const [index] of own) reasons.set(index, closed);
      continue;
    }
    const before = file === undefined ? skill.text : baselineOf(skill, file);
    const source = { text: before, bodyStart: bodyStartOf(before, file) };
    const { body, absent } = editBody(withLf(bodyOf(source)), own, reasons);
    for (const [index, edit] of absent) reasons.set(index, whyAbsent(skill, file, source, edit));
    if (body === withLf(bodyOf(source))) continue;
    // A new file takes the main file's line ends.
    const after = wholeFile(source, body, lineEndOf(before || skill.text));
    if (file === undefined) text = after;
    else if (after !== before) files[file] = after;
  }

  const failed = edits.flatMap((edit, index) => {
    const why = reasons.get(index);
    return why ? [{ edit, why }] : [];
  });
  return { text, files, failed };
}

/**
 * Each `find` is placed in the baseline's body, so that edits do not depend on one another; only one that is not there
 * is looked for in what the others wrote.
 */
function editBody(
  baseline: string,
  edits: [number, Edit][],
  reasons: Map<number, string>,
): { body: string; absent: [number, Edit][] } {
  const round = applyRound(baseline, edits, reasons);
  const isSettled = round.absent.length === 0 || round.absent.length === edits.length;
  return isSettled ? round : editBody(round.body, round.absent, reasons);
}

/** The whole file around a rewritten body. The blank lines at its two ends stay as they were. */
export function withBody(skill: Skill, body: string): string {
  const [lead, baseline, trail] = splitMargins(withLf(bodyOf(skill)));
  const [, rewritten] = splitMargins(withLf(body));
  if (rewritten === baseline) return skill.text;
  // A model that is shown the file tends to write its frontmatter out again.
  const echoed = readFrontmatter(rewritten);
  const [, content] = splitMargins("name" in echoed.data ? rewritten.slice(echoed.bodyStart) : rewritten);
  return wholeFile(skill, lead + content + trail, lineEndOf(skill.text));
}

function bodyOf({ text, bodyStart }: Source): string {
  return text.slice(bodyStart);
}

function wholeFile(source: Source, body: string, lineEnd: string): string {
  const head = source.text.slice(0, source.bodyStart);
  const endsMidLine = head.includes("\n") && !head.endsWith("\n");
  return head + (endsMidLine ? lineEnd : "") + restoreLines(bodyOf(source), body, lineEnd);
}

function applyRound(
  body: string,
  edits: [number, Edit][],
  reasons: Map<number, string>,
): { body: string; absent: [number, Edit][] } {
  const tidy = tidied(body);
  const splices: Splice[] = [];
  const additions: string[] = [];
  const absent: [number, Edit][] = [];
  for (const [index, edit] of edits) {
    if (edit.find.trim() === "") {
      const addition = tidied(edit.replace).trimEnd();
      const isThere = `\n${[tidy, ...additions].join("\n")}\n`.includes(`\n${addition.replace(/^\n+/, "")}\n`);
      if (addition === "" || isThere) reasons.set(index, NO_CHANGE);
      else additions.push(addition);
      continue;
    }
    const places = placesOf(tidy, edit);
    const why = whyUnusable(edit, places, splices);
    if (why) reasons.set(index, why);
    else if (places.length === 0) absent.push([index, edit]);
    else splices.push(...places);
  }
  return { body: additions.reduce(appended, spliced(body, splices)), absent };
}

function appended(body: string, addition: string): string {
  return body === "" || body.endsWith("\n") ? `${body}${addition}\n` : `${body}\n${addition}`;
}

function whyUnusable(edit: Edit, places: Splice[], taken: Splice[]): string | undefined {
  if (
    tidied(`${edit.find}\n`) === tidied(`${edit.replace}\n`) ||
    (places[0]?.text === "" && places[0].mode !== "replace")
  )
    return NO_CHANGE;
  if (places.length > 1) {
    return `\`find\` matches ${places.length} places: include more of the text around it, so that it matches one.`;
  }
  if (places.some((place) => taken.some((other) => collide(place, other)))) {
    return "`find` overlaps the text that an earlier edit changes: make the two one edit, or anchor this one elsewhere.";
  }
  return undefined;
}

function whyAbsent(skill: Skill, file: string | undefined, source: Source, edit: Edit): string {
  const find = tidied(edit.find).trim();
  if (file === undefined && tidied(skill.text).includes(find)) {
    return "`find` is in the frontmatter, which must not change: edit only the text below it.";
  }
  const everyFile = Object.entries({ [basename(skill.path)]: bodyOf(skill), ...skill.editable });
  const holder = everyFile.find(([path, text]) => path !== file && tidied(text).includes(find))?.[0];
  if (holder) return `\`find\` is in ${holder}: name that as the edit's \`file\`.`;
  // Models are shown the other files redacted.
  const lines = (file === undefined ? bodyOf(source) : redact(bodyOf(source)))
    .split("\n")
    .map((line) => line.trim().slice(0, MAX_QUOTED))
    .filter(Boolean);
  const stray = find.split("\n").find((line) => !source.text.includes(line.trim())) ?? find;
  const nearest = lines.length > 0 ? ` The nearest line is: ${closest(stray.slice(0, MAX_QUOTED), lines)}` : "";
  return `\`find\` is not in ${file ?? "the skill"}: copy it exactly, or leave it empty to add text at the end.${nearest}`;
}

/** The blank lines before the text, the text, and the white space after it. */
function splitMargins(text: string): [string, string, string] {
  const content = text.trimEnd();
  const start = content.lastIndexOf("\n", content.length - content.trimStart().length) + 1;
  return [text.slice(0, start), content.slice(start), text.slice(content.length)];
}
