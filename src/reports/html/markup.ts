import { languageOf } from "../../core/language.ts";
import { shown } from "../markdown.ts";

/** HTML that is safe as it stands. Everything else that goes into a page is text. */
export class Markup {
  constructor(readonly source: string) {}
}

export type Content = Markup | string | number | false | null | undefined | Content[];

/** Text that is redacted already, or that a program made, in an element or a quoted attribute. */
export const verbatim = (text: string): Markup =>
  new Markup(text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`));

function sourceOf(content: Content): string {
  if (content instanceof Markup) return content.source;
  if (Array.isArray(content)) return content.map(sourceOf).join("");
  if (typeof content === "string") return verbatim(shown(content)).source;
  return typeof content === "number" ? String(content) : "";
}

/** Redacts and escapes each string by itself, so that neither a text nor its redaction can reach the tags around it. */
export function html(tags: TemplateStringsArray, ...contents: Content[]): Markup {
  return new Markup(tags.map((tag, index) => tag.replace(/\n\s*/g, "\n") + sourceOf(contents[index])).join(""));
}

const CJK = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}]+/gu;
const LANGUAGE_TAGS: Record<string, string> = {
  "Simplified Chinese": "zh-Hans",
  "Traditional Chinese": "zh-Hant",
  Japanese: "ja",
  Korean: "ko",
};

/** These languages draw the same characters differently and break lines by their own rules, so a browser must be told. */
export function langOf(text: string): Content {
  const characters = text.match(CJK)?.join("");
  return characters && html` lang="${LANGUAGE_TAGS[languageOf(characters)]}"`;
}

/** Anyone's words within a line. Their direction does not spread to the words around them. */
export function said(text: string, most?: number): Markup {
  const words = shown(text, most);
  return html`<bdi${langOf(words)}>${verbatim(words)}</bdi>`;
}

/** Anyone's text with its line breaks. */
export const passage = (text: string, most?: number): Markup =>
  html`<div class="passage">${said(text.trim(), most)}</div>`;

export const folded = (summary: Content, body: Content, open = false): Markup =>
  html`<details${open && html` open`}><summary>${summary}</summary><div class="fold">${body}</div></details>`;
