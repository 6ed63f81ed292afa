import { withLf } from "./lines.ts";
import type { Edit } from "./skill.ts";

/** Where one edit lands in a tidied body. */
export interface Splice {
  /** The span of its `find`. */
  start: number;
  end: number;
  /** An edit that keeps its `find` and only adds text beside it can share that anchor with others. */
  mode: "replace" | "after" | "before";
  text: string;
}

/** LF line ends and no trailing spaces: what a model gets wrong when it copies text is left out of the match. */
export function tidied(text: string): string {
  return withLf(text).replace(/(?<![ \t\r])[ \t\r]+(?=\n)/g, "");
}

/** A splice for each place where the edit's `find` stands in a tidied body. */
export function placesOf(body: string, edit: Edit): Splice[] {
  const [find, replace] = [tidied(edit.find), tidied(edit.replace)];
  const exact = splicesFor(body, find, replace);
  if (exact.length > 0) return exact;
  const start = find === find.trimStart() ? replace : replace.trimStart();
  return splicesFor(body, find.trim(), find === find.trimEnd() ? start : start.trimEnd());
}

export function collide(a: Splice, b: Splice): boolean {
  if (a.mode === "replace" || b.mode === "replace") return a.start < b.end && b.start < a.end;
  return spanOf(a)[0] === spanOf(b)[0] && a.text === b.text;
}

/** Applies splices that were placed in `tidied(body)` to the body itself, whose line ends are LF. */
export function spliced(body: string, splices: Splice[]): string {
  const lines = body.split("\n");
  const tidy = tidied(body);
  const positionOf = (index: number, pastSpaces: boolean): number => {
    const above = tidy.slice(0, index).split("\n");
    const column = above.pop()?.length ?? 0;
    const lineStart = lines.slice(0, above.length).reduce((sum, line) => sum + line.length + 1, 0);
    return lineStart + (pastSpaces && tidy[index] === "\n" ? (lines[above.length]?.length ?? 0) : column);
  };

  let result = "";
  let copied = 0;
  for (const splice of splices.toSorted((a, b) => spanOf(a)[0] - spanOf(b)[0] || turnOf(a) - turnOf(b))) {
    const [start, end] = spanOf(splice);
    const from = positionOf(start, splice.text.startsWith("\n"));
    result += body.slice(copied, from) + splice.text;
    copied = Math.max(copied, from, positionOf(end, false));
  }
  return result + body.slice(copied);
}

function splicesFor(body: string, find: string, replace: string): Splice[] {
  const change = changeOf(find, replace);
  const places: Splice[] = [];
  for (let start = body.indexOf(find); start >= 0; start = body.indexOf(find, start + 1)) {
    places.push({ start, end: start + find.length, ...change });
  }
  return places;
}

function changeOf(find: string, replace: string): Pick<Splice, "mode" | "text"> {
  if (replace.startsWith(find)) return { mode: "after", text: replace.slice(find.length) };
  if (replace.endsWith(find)) return { mode: "before", text: replace.slice(0, -find.length) };
  return { mode: "replace", text: replace };
}

function spanOf({ start, end, mode }: Splice): [number, number] {
  return [mode === "after" ? end : start, mode === "before" ? start : end];
}

/** At one position, words that go on the anchor's own line stay next to it, and whole lines go outside them. */
function turnOf({ mode, text }: Splice): number {
  if (mode === "after") return text.startsWith("\n") ? 1 : 0;
  if (mode === "before") return text.endsWith("\n") ? 2 : 3;
  return 4;
}
