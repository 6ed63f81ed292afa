import type { Token, Tokens } from "marked";
import { blocksOf, inlinesOf } from "./lexer.ts";
import { lineAt, withLf } from "./lines.ts";

export interface CodeBlock {
  text: string;
  language: string;
  /** The nearest heading above it. */
  heading: string;
  /** The line of its opening fence, where no fence closes it. */
  unclosedAt?: number;
}

export interface Outline {
  codeBlocks: CodeBlock[];
  /** The cells of every table's rows, headers included. */
  tableRows: string[][];
  /** Each paragraph, list item, heading and table row outside code. */
  prose: string[];
  /** The targets of links and images, and every bare URL, in code too. */
  links: string[];
}

const BARE_URL = /\b(?:https?|ftps?|wss?):\/\/(?:(?![<>"'`|\\])[!-~])+/gi;
/** The inline lexer is quadratic on odd input, and no real paragraph is this long. */
const MAX_INLINE_CHARACTERS = 5000;

export function linksIn(text: string): string[] {
  return outlineOf(text).links;
}

let latest: { markdown: string; outline: Outline } | undefined;

/** Several checks in a row read the same text, so the last outline is kept. Callers do not change it. */
export function outlineOf(markdown: string): Outline {
  if (latest?.markdown !== markdown) latest = { markdown, outline: parseOutline(markdown) };
  return latest.outline;
}

function parseOutline(markdown: string): Outline {
  const text = withLf(markdown);
  const outline: Outline = { codeBlocks: [], tableRows: [], prose: [], links: [] };
  let heading = "";
  let line = 1;
  for (const block of blocksOf(text)) {
    for (const token of flattened(block)) {
      if (token.type === "heading") heading = token.text;
      if (token.type === "code") {
        const unclosedAt = isUnclosed(token as Tokens.Code) ? line + linesAbove(token, block) : undefined;
        outline.codeBlocks.push({ text: token.text, language: token.lang ?? "", heading, unclosedAt });
      } else if (token.type === "table") {
        const { header, rows } = token as Tokens.Table;
        const cells = [header, ...rows].map((row) => row.map((cell) => cell.text));
        for (const row of cells) {
          outline.tableRows.push(row);
          outline.prose.push(row.join(" | "));
        }
      } else if (token.type === "def") outline.links.push(token.href);
      else if (["paragraph", "text", "heading", "html"].includes(token.type)) outline.prose.push(token.raw);
    }
    line += block.raw.split("\n").length - 1;
  }
  outline.links = [...new Set([...outline.links, ...outline.prose.flatMap(linkTargets), ...bareUrls(text)])];
  return outline;
}

/** The targets of the `[label](target)` links in one piece of prose, leaving out those inside code spans. */
export function linkTargets(prose: string): string[] {
  if (!prose.includes("](")) return [];
  return inlinesOf(prose.slice(0, MAX_INLINE_CHARACTERS))
    .flatMap(flattened)
    .flatMap((token) => (token.type === "link" || token.type === "image" ? [token.href] : []));
}

function flattened(token: Token): Token[] {
  const children: Token[] = ("items" in token ? token.items : "tokens" in token ? token.tokens : undefined) ?? [];
  return [token, ...children.flatMap(flattened)];
}

function linesAbove(code: Token, block: Token): number {
  const opening = code.raw.trimStart().split("\n", 1)[0] ?? "";
  return lineAt(block.raw, Math.max(0, block.raw.indexOf(opening))) - 1;
}

function isUnclosed({ raw, codeBlockStyle }: Tokens.Code): boolean {
  if (codeBlockStyle === "indented") return false;
  const lines = raw.trim().split("\n");
  const fence = /^(?:`+|~+)/.exec(raw.trim())?.[0] ?? "";
  const last = lines.at(-1)?.trim() ?? "";
  return lines.length < 2 || !last.startsWith(fence) || /[^`~]/.test(last);
}

/** A closing bracket ends a URL unless the URL opened it, and so does the punctuation that ends its sentence. */
export function bareUrls(text: string): string[] {
  return (
    text
      .replaceAll("](", "] (")
      .match(BARE_URL)
      ?.map((url) =>
        (/^(?:[^()[\]]|\([^()]*\)|\[[^[\]]*\])*/.exec(url.slice(0, MAX_INLINE_CHARACTERS))?.[0] ?? url).replace(
          /[.,;:!?*_]{1,8}$/,
          "",
        ),
      ) ?? []
  );
}
