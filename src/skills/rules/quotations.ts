import type { Fault } from "../skill.ts";
import { addedLines, type Change, type TaskContext } from "./change.ts";

/** Letters in a row that make a quotation: about a dozen English words, or 17 Chinese characters. */
const QUOTATION = 50;
const STEP = 5;
/** An order number or the like, a full name, or a name with a title. */
const IDENTIFIER =
  /\b(?:[A-Z]{1,5}-?\d{3,}\w*|\d{6,})\b|(?<=[a-z,] )[A-Z][a-z]{2,} [A-Z][a-z]{2,}\b|\b(?:Mr|Mrs|Ms|Dr)\.? [A-Z][a-z]+|\p{sc=Han}(?:先生|小姐|女士)/gu;

/** Letters and digits alone, with a Chinese character counted as the three letters that it is worth. */
function letters(text: string): string {
  return text
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, "")
    .replace(/[\p{sc=Han}\p{sc=Hangul}]/gu, "$&$&$&");
}

const taskLetters = new WeakMap<TaskContext, string>();

/** A skill that quotes its training tasks has learned them by heart, and may carry private text. */
export function quotationFaults(change: Change): Fault[] {
  const { context, skill } = change;
  const tasks = taskLetters.get(context) ?? context.taskTexts.map(letters).join("\n");
  taskLetters.set(context, tasks);
  const allowed = [skill.text, ...new Set(context.ownerTexts)].join("\n");
  const allowedLetters = letters(allowed);
  const addition = addedLines(change).join("\n");
  const added = letters(addition);

  for (let start = 0; start + QUOTATION <= added.length; start += STEP) {
    const window = added.slice(start, start + QUOTATION);
    if (tasks.includes(window) && !allowedLetters.includes(window)) {
      return [{ rule: "quotation", message: "It quotes a task at length: state the general rule instead." }];
    }
  }
  const copied = addition
    .match(IDENTIFIER)
    ?.find((name) => !allowed.includes(name) && context.taskTexts.filter((text) => text.includes(name)).length === 1);
  return copied
    ? [{ rule: "quotation", message: `It copies "${copied}" from one task: state the general rule instead.` }]
    : [];
}
