import { canCreate } from "../../skills/editable.ts";
import { blocksOf } from "../../skills/lexer.ts";
import { templateVariables } from "../../skills/rules/host-syntax.ts";
import type { Skill } from "../../skills/skill.ts";
import type { Cut } from "./cut.ts";
import { pointersFor } from "./pointers.ts";

/** Below this, the line that points to a section costs about as much as the section. */
const SMALLEST_MOVE = 200;
const LONGEST_NAME = 40;
/** Anything longer retells the section, and its heading does better. */
export const LONGEST_TOPIC = 120;

export interface Section {
  title: string;
  /** The heading as it is written. */
  heading: string;
  /** From the heading up to the next one of the same or a higher rank. */
  text: string;
}

/** The sections of an LF body that could stand in a reference, where no host fills in variables. */
export function movableSections(skill: Skill, body: string): Section[] {
  if (!skill.editable) return [];
  let cursor = 0;
  const headings = blocksOf(body).flatMap((token) => {
    const start = Math.max(cursor, body.indexOf(token.raw.trimEnd(), cursor));
    cursor = start + token.raw.trimEnd().length;
    return token.type === "heading"
      ? [{ title: token.text, heading: token.raw.trim(), depth: token.depth, start }]
      : [];
  });
  return headings
    .map(({ title, heading, depth, start }) => {
      const end = headings.find((next) => next.start > start && next.depth <= depth)?.start;
      return { title, heading, text: body.slice(start, end).trim() };
    })
    .filter(({ text }) => text.length >= SMALLEST_MOVE && text !== body.trim())
    .filter(({ text }) => templateVariables(skill, text).length === 0);
}

function freePath(skill: Skill, title: string, taken: string[]): string {
  const words = title.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ["section"];
  const name = [...words.join("-")].slice(0, LONGEST_NAME).join("");
  const paths = ["", "-section", "-2", "-3"].map((suffix) => `references/${name}${suffix}.md`);
  return paths.find((path) => !taken.includes(path) && canCreate(skill, path, taken)) ?? `references/${name}.md`;
}

/** Moves a section word for word, leaving its heading and a line on when to read it. */
export function moveOf(skill: Skill, { title, heading, text }: Section, neededFor: string, taken: string[]): Cut {
  const file = freePath(skill, title, taken);
  const about = { fixes: [], reason: "Few requests need this section." };
  const topic = neededFor
    .replace(/\s+/g, " ")
    .replace(/^ ?for |[ .。:：,，]+$/gi, "")
    .trim();
  const pointer = pointersFor(skill).section(topic && topic.length < LONGEST_TOPIC ? topic : title, file);
  return {
    edit: { ...about, find: text, replace: `${heading}\n\n${pointer}` },
    moved: { file, edits: [{ ...about, file, find: "", replace: text }] },
  };
}
