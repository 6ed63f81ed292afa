import { literally } from "../core/pattern.ts";
import { redact, redactDeep } from "../core/secrets.ts";
import type { Check, Task } from "../core/task.ts";
import { materialOf } from "../core/task-fingerprint.ts";

/** In a pattern: an escape such as \b, or else a run of characters that stand for themselves (a bare point counts). */
const LITERAL_RUN = /\\[A-Za-z0-9]|((?:(?:[^\\^$*+?()[\]{}|]|\\[^A-Za-z0-9])(?![*+?{]))+)/g;

/** Replaces secrets with placeholders, in checks as in the task's material, so that a check still matches. */
export function redactTask(task: Task): Task {
  const safe = redactDeep(task);
  if (!task.criteria?.some(({ check }) => check)) return safe;
  const material = materialOf(task);
  const criteria = safe.criteria?.map((criterion, index) => {
    const check = task.criteria?.[index]?.check;
    return check ? { ...criterion, check: redactCheck(check, material) } : criterion;
  });
  return { ...safe, criteria };
}

function redactCheck(check: Check, material: string): Check {
  if (typeof check.arg !== "string") return redactDeep(check);
  const arg = check.op === "regex" ? redactPattern(check.arg, material) : redactQuotation(check.arg, material);
  return { ...check, arg } as Check;
}

function redactPattern(pattern: string, material: string): string {
  return pattern.replace(LITERAL_RUN, (whole, run: string | undefined) => {
    if (!run) return whole;
    const literal = run.replace(/\\(.)/gs, "$1");
    const safe = redactQuotation(literal, material);
    return safe === literal ? whole : literally(safe);
  });
}

/** A password is known only by the words around it, so a text quoted from the task is redacted as it is there. */
function redactQuotation(text: string, material: string): string {
  const start = material.indexOf(text);
  const whole = start < 0 ? material : redact(material);
  if (whole === material || whole.includes(text)) return redact(text);
  const before = redact(material.slice(0, start));
  const after = redact(material.slice(start + text.length));
  const isBetween = whole.startsWith(before) && whole.endsWith(after) && whole.length > before.length + after.length;
  return isBetween ? whole.slice(before.length, whole.length - after.length) : redact(text);
}
