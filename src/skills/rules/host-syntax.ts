import { settingsAt } from "../paths.ts";
import type { Skill } from "../skill.ts";
import { matchesOf } from "./change.ts";

/** What a host fills in when it loads the skill. */
export const HOST_VARIABLE: RegExp = /\$\{(?:CLAUDE|HERMES)_\w+\}/g;
/** What a host runs when it loads the skill. Hermes runs the first form wherever it stands in a line. */
export const INLINE_SHELL: RegExp = /!`[^`\n]+`|(?:```|~~~)![^`]*/g;

const TEMPLATE_VARIABLE =
  /\$\{\w+\}|\{\{[^{}\n]{1,80}\}\}|\{baseDir\}|\[\[(?:as_document|audio_as_voice)\]\]|\[SILENT\]/g;
/** Programs fill these into a prompt file; in a skill, they are only illustrations. */
const FORMAT_FIELD = /\{[A-Za-z_]\w*\}/g;

/** Claude Code replaces each of these with an argument, even in a price such as $5. */
export function argumentPlaceholders(skill: Skill, text: string): string[] {
  const declared = [...new Set(settingsAt(skill.frontmatter, "arguments"))].join(" ");
  const names = matchesOf(declared, /\w+/g).map((name) => `|${name}\\b`);
  return matchesOf(text, new RegExp(String.raw`(?<!\\)\$(?:ARGUMENTS(?:\[\d+\])?|\d+${names.join("")})`, "g"));
}

/** Everything that a host or a program acts on, and so has to survive an edit. */
export function templateVariables(skill: Skill, text: string): string[] {
  // A price that Claude Code would mistake for an argument is a fault of the skill, which an edit may remove.
  const withoutPrices = text.replace(/\$(?:\d{2,}|\d[.,]\d)/g, "");
  return [
    ...matchesOf(text, TEMPLATE_VARIABLE),
    ...argumentPlaceholders(skill, withoutPrices),
    ...matchesOf(text, /(?<=^|\s)!`[^`\n]+`/g),
    ...(skill.kind === "file" ? matchesOf(text, FORMAT_FIELD) : []),
  ];
}
