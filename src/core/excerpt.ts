/** Shortens long text from the middle, since both ends of a request or an answer carry meaning. */
export function excerpt(text: string, maxCharacters: number): string {
  if (text.length <= maxCharacters) return text;
  const head = Math.ceil(maxCharacters * 0.7);
  // Cutting between the halves of an emoji would leave text that providers refuse.
  return Buffer.from(`${text.slice(0, head)} […] ${text.slice(text.length - (maxCharacters - head))}`).toString();
}
