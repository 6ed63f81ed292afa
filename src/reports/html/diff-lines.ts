import { diffWordsWithSpace } from "diff";
import { redact } from "../../core/secrets.ts";
import type { Hunk } from "./hunks.ts";
import { type Content, html, langOf, Markup, verbatim } from "./markup.ts";

/** Past this many changed words, marking them tells a reader nothing. */
const MOST_WORDS_MARKED = 80;
/** What would act on a reader or hide from one. Joiners are left, since emoji and several scripts are written with them. */
const UNSEEN = /(?![\t\n\u200c\u200d])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu;

/** Elsewhere such characters are dropped. A reviewer must see that the file holds them. */
const revealed = (text: string): string =>
  text.replace(UNSEEN, (character) => `‹U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}›`);

/** Lines without their marks, redacted together, since a key can span several. */
function textOf(lines: string[], mark: string): string {
  const texts = lines.filter((line) => line[0] === mark).map((line) => `${line.slice(1).replace(/\r$/, "")}\n`);
  return revealed(redact(texts.join("")));
}

const linesOf = (text: string): Markup[] => text.split("\n").slice(0, -1).map(verbatim);

/** The two sides' lines, with the words that differ marked when most of the text stayed. */
function sidesOf(removed: string, added: string): Markup[][] {
  const words = diffWordsWithSpace(removed, added, { maxEditLength: MOST_WORDS_MARKED }) ?? [];
  const same = words.reduce((sum, word) => sum + (word.added || word.removed ? 0 : word.value.trim().length), 0);
  if (same <= Math.min(removed.length, added.length) / 2) return [removed, added].map(linesOf);
  return (["added", "removed"] as const).map((otherSide) =>
    words
      .filter((word) => !word[otherSide])
      .map((word) =>
        verbatim(word.value).source.replace(/[^\n]+/g, word.added || word.removed ? "<mark>$&</mark>" : "$&"),
      )
      .join("")
      .split("\n")
      .slice(0, -1)
      .map((line) => new Markup(line)),
  );
}

export function diffLines({ above, changed, below }: Hunk): Markup {
  const [removed = [], added = []] = sidesOf(textOf(changed, "-"), textOf(changed, "+"));
  const context = (text: string): Content => linesOf(text).map((line) => html`<div>${line}</div>`);
  const lineEndNote = (mark: string): Content =>
    changed.some((line, index) => line[0] === "\\" && changed[index - 1]?.[0] === mark) &&
    html`<small>No newline at end of file</small>`;
  return html`<div class="lines"${langOf([...above, ...changed, ...below].join(""))}>
    ${context(textOf(above, " ").replace(/^\n+/, ""))}
    ${removed.map((line) => html`<del>${line}</del>`)}${lineEndNote("-")}
    ${added.map((line) => html`<ins>${line}</ins>`)}${lineEndNote("+")}
    ${context(textOf(below, " ").replace(/(?<=^|\n)\n+$/, ""))}
  </div>`;
}
