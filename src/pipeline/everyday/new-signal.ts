import { causeIn } from "../../memory/everyday/causes.ts";
import type { Signal } from "../../memory/everyday/signals.ts";
import { isUrgent } from "../../memory/everyday/urgency.ts";
import { shortened } from "../../sessions/text.ts";

const LONGEST_TEXT = 500;
/** What is redacted: far more than is kept, so that a secret is still whole when it is looked for. */
export const LONGEST_INPUT = 20_000;

/** Redacted text as the memory keeps it. */
export const keptText = (text: string): string => shortened(text.replace(/\s+/g, " ").trim(), LONGEST_TEXT);

/** A pending signal, from redacted words. */
export function signalOf(
  given: Pick<Signal, "at" | "subject" | "id" | "kind" | "source" | "text"> & Partial<Signal>,
): Signal {
  const text = keptText(given.text);
  const { kind, urgent = kind === "correction" && isUrgent(text) } = given;
  const cause = causeIn(`${text} ${given.fix ?? ""}`) ?? (kind === "error" ? "tool failure" : "unknown");
  return { type: "signal", status: "pending", times: 1, cause, ...given, text, urgent };
}
