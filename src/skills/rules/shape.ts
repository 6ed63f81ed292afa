import { readFrontmatter } from "../frontmatter.ts";
import { lineAt } from "../lines.ts";
import type { Fault, Skill } from "../skill.ts";
import { type Change, faultsFor, surplus, type Version } from "./change.ts";
import { keptBlocks } from "./losses.ts";

const MAX_DESCRIPTION = 1024;

/** Faults that a file has on its own, with nothing to compare it with. */
export function ownFaults(skill: Skill, version: Version): Fault[] {
  const openKeep = keptBlocks(version.body).filter(({ closed }) => !closed);
  return [
    ...(skill.kind === "skill" ? metadataFaults(skill) : []),
    ...emptyBody(version),
    ...openFences(version),
    ...faultsFor(
      "keep",
      openKeep.map(({ text }) => text),
      version.text,
      () => "An evolve:keep marker is never closed, so everything after it is kept.",
    ),
  ];
}

export function shapeFaults(change: Change): Fault[] {
  const { before, after } = change;
  const fences = openFences(after);
  return [
    ...frontmatterFaults(change),
    ...lineEndFaults(change),
    ...interpreterFaults(change),
    ...(emptyBody(before).length > 0 ? [] : emptyBody(after)),
    ...(fences.length > openFences(before).length ? fences : []),
  ];
}

function metadataFaults(skill: Skill): Fault[] {
  const { problem } = readFrontmatter(skill.text);
  const fault = (rule: string, message: string): Fault[] => [{ rule, message, line: 1 }];
  if (problem) return fault("frontmatter", `The frontmatter ${problem}; Codex and OpenClaw skip such a skill.`);
  if (!skill.frontmatter.description) {
    return fault("description", "There is no description, which agents choose skills by; some hosts require one.");
  }
  const { length } = [...skill.description];
  if (length <= MAX_DESCRIPTION) return [];
  return fault("description", `The description has ${length} characters; some hosts allow ${MAX_DESCRIPTION}.`);
}

function emptyBody({ body }: Version): Fault[] {
  return body.trim() === "" ? [{ rule: "empty-body", message: "The body is empty." }] : [];
}

function openFences({ head, outline }: Version): Fault[] {
  const linesAbove = lineAt(head, head.length) - 1;
  return outline.codeBlocks.flatMap(({ unclosedAt }) =>
    unclosedAt ? [{ rule: "fence", message: "A code fence is never closed.", line: linesAbove + unclosedAt }] : [],
  );
}

function frontmatterFaults({ before, after }: Change): Fault[] {
  // A file that ended on its closing --- needs a line end before it can have a body.
  if (after.head === before.head || (before.body === "" && after.head.replace(/\r?\n$/, "") === before.head)) return [];
  return [
    { rule: "frontmatter", message: "The frontmatter or the byte order mark changed; both keep their bytes.", line: 1 },
  ];
}

function interpreterFaults({ isCode, before, after }: Change): Fault[] {
  const firstLine = /^#!.*/.exec(before.body)?.[0];
  if (!isCode || firstLine === undefined || firstLine === /^.*/.exec(after.body)?.[0]) return [];
  return [{ rule: "interpreter", message: "The #! line changed; it keeps its bytes and its place.", line: 1 }];
}

function lineEndFaults({ before, after }: Change): Fault[] {
  const linesOf = ({ body }: Version): string[] => body.split(/(?<=\n)/).filter((line) => line.endsWith("\n"));
  const [was, now] = [linesOf(before), linesOf(after)];
  const gone = new Set(surplus(was, now).map((line) => line.trimEnd()));
  const known = new Set(was);
  const respaced = now.some((line) => !known.has(line) && line.trim() !== "" && gone.has(line.trimEnd()));
  const foreignEnd = [/\r\n/, /(?<!\r)\n/].some((end) => end.test(after.text) && !end.test(before.text));
  if (!respaced && !(foreignEnd && before.text.includes("\n"))) return [];
  return [{ rule: "line-ends", message: "Line ends or trailing spaces changed; untouched lines keep their bytes." }];
}
