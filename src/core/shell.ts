/** Anyone's text as one word of a command that the user will paste into a shell. */
export function shellWord(word: string): string {
  if (/^[\w./:=@,+-]+$/.test(word)) return word;
  return process.platform === "win32" ? `"${word.replaceAll('"', '""')}"` : `'${word.replaceAll("'", "'\\''")}'`;
}
