/** The text after the last `marker`; undefined when there is none. */
export function afterLast(text: string, marker: string): string | undefined {
  const at = text.lastIndexOf(marker);
  return at < 0 ? undefined : text.slice(at + marker.length);
}

/** The text after the first `marker`; undefined when there is none. */
export function after(text: string, marker: string): string | undefined {
  const at = text.indexOf(marker);
  return at < 0 ? undefined : text.slice(at + marker.length);
}

/** The text before the first `marker`, or all of it. */
export function before(text: string, marker: string): string {
  const at = text.indexOf(marker);
  return at < 0 ? text : text.slice(0, at);
}

/** Separates what stands between each `open` and `close` from the rest, in linear time. */
export function extract(text: string, open: string, close: string): { inside: string[]; rest: string } {
  const inside: string[] = [];
  let rest = "";
  let from = 0;
  for (let start = text.indexOf(open); start >= 0; start = text.indexOf(open, from)) {
    const end = text.indexOf(close, start + open.length);
    if (end < 0) break;
    inside.push(text.slice(start + open.length, end));
    rest += text.slice(from, start);
    from = end + close.length;
  }
  return { inside, rest: rest + text.slice(from) };
}

export const element = (text: string, tag: string): string | undefined =>
  extract(text, `<${tag}>`, `</${tag}>`).inside[0];

export const withoutElements = (text: string, tags: string[]): string =>
  tags.reduce((rest, tag) => extract(rest, `<${tag}>`, `</${tag}>`).rest, text);

export const startsWithAny = (text: string, starts: string[]): boolean =>
  starts.some((start) => text.startsWith(start));

/** Cuts to a length without splitting a character. */
export function shortened(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length).replace(/[\ud800-\udbff]$/, "")}…`;
}
