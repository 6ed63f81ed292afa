import { excerpt } from "../core/excerpt.ts";
import { inert } from "../core/inert.ts";
import { redact } from "../core/secrets.ts";

/** Anyone's text, fit for a report. Redaction comes before cutting and escaping: half a secret is not recognised, and a placeholder's brackets could make a link. */
export const shown = (text: string, most = Number.POSITIVE_INFINITY): string => excerpt(redact(inert(text)), most);

/** Anyone's text as one line of Markdown that stays text: no link, image, tag or table cell can come of it. */
export function plain(text: string): string {
  return shown(text)
    .replace(/\s+/g, " ")
    .trim()
    .replace(/[\\`*[\]<>|~&]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])|^[#+=-]|:(?=\/\/)|(?<=www)\./giu, "\\$&");
}

/** Anyone's text in a fence that it cannot close. */
export function fenced(text: string, language = "text"): string {
  const content = shown(text).trimEnd();
  const fence = "`".repeat((content.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length + 1), 3));
  return `${fence}${language}\n${content}\n${fence}`;
}

/** The cells are Markdown already. */
export function table(header: string[], rows: string[][]): string {
  return [header, header.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

export const bullets = (items: string[]): string => items.map((item) => `- ${item}`).join("\n");

/** A heading and its blocks, or nothing when there are no blocks. */
export function section(heading: string, blocks: string[]): string[] {
  const present = blocks.filter(Boolean);
  return present.length > 0 ? [heading, ...present] : [];
}
