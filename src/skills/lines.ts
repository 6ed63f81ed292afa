import { diffArrays } from "diff";

/** The 1-based line that holds a position. */
export function lineAt(text: string, index: number): number {
  return text.slice(0, index).split("\n").length;
}

export function withLf(text: string): string {
  return text.replaceAll("\r\n", "\n");
}

/** The line end that most of the text uses. */
export function lineEndOf(text: string): string {
  const crlf = text.split("\r\n").length - 1;
  return crlf * 2 > text.split("\n").length - 1 ? "\r\n" : "\n";
}

/**
 * `rewritten` (LF) in the bytes of `original`: a line that differs only in trailing space or line end is written as
 * it was, and a new line ends in `lineEnd`.
 */
export function restoreLines(original: string, rewritten: string, lineEnd: string): string {
  const before = original.split(/(?<=\n)/);
  const after = rewritten.split("\n");
  const kept = alignLines(before, after);
  return after
    .map((line, index) => {
      const isLast = index === after.length - 1;
      if (isLast && line === "") return "";
      const source = before[kept.get(index) ?? -1] ?? line;
      if (isLast) return source.replace(/\r?\n$/, "");
      return source.endsWith("\n") ? source : source + lineEnd;
    })
    .join("");
}

/** For each line of `after` that `before` has too, its index there. */
function alignLines(before: string[], after: string[]): Map<number, number> {
  // Lines that only one side has cannot pair up. Leaving them out keeps the diff of a full rewrite quick.
  const shared = (lines: string[], other: string[]): { key: string; index: number }[] => {
    const keys = new Set(other.map((line) => line.trimEnd()));
    return lines.map((line, index) => ({ key: line.trimEnd(), index })).filter(({ key }) => keys.has(key));
  };
  const [left, right] = [shared(before, after), shared(after, before)];
  const pairs = new Map<number, number>();
  let position = 0;
  for (const { added, removed, value } of diffArrays(left, right, { comparator: (a, b) => a.key === b.key })) {
    if (added) continue;
    if (!removed)
      for (const [offset, { index }] of value.entries()) pairs.set(index, left[position + offset]?.index ?? -1);
    position += value.length;
  }
  return pairs;
}
