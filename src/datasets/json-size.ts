export const MAX_DEPTH = 100;

/** How deep JSON text nests and about how many values it has, found without building any of them. */
export function jsonSize(text: string): { depth: number; values: number } {
  let [level, depth, values, isQuoted] = [0, 0, 0, false];
  for (let at = 0; at < text.length; at++) {
    const character = text[at];
    if (isQuoted) {
      if (character === "\\") at++;
      // No string spans lines, so a lone quote in a comment hides only its own line.
      else isQuoted = character !== '"' && character !== "\n";
    } else if (character === '"') isQuoted = true;
    else if (character === "," || character === ":") values++;
    else if (character === "]" || character === "}") level = Math.max(0, level - 1);
    else if (character === "[" || character === "{") {
      values++;
      depth = Math.max(depth, ++level);
    }
  }
  return { depth, values };
}
