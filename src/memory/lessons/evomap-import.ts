import { type Fields, fieldsOf, listOf, stringOf } from "../../core/json.ts";
import { redact } from "../../core/secrets.ts";
import { holdsCommandOrLink } from "../../skills/rules/commands.ts";
import type { ImportEvent } from "../journal-events.ts";

/** More than a skill may grow by. */
const LONGEST_ADVICE = 1500;
const MOST_SIGNALS = 20;

export type ImportedLesson = Pick<ImportEvent, "id" | "text" | "signals" | "worked" | "failed">;

const stringsIn = (value: unknown): string[] =>
  listOf(value)
    .map((item) => stringOf(item).trim())
    .filter(Boolean);

const asBullet = (step: string): string => (/^([-*#>|]|\d+[.)])/.test(step) ? step : `- ${step}`);

function adviceText({ strategy, content, summary }: Fields): string {
  const steps = stringsIn(strategy);
  return (steps.length > 0 ? steps : stringsIn([content || summary])).map(asBullet).join("\n");
}

const TYPES = ["gene", "capsule", "evolutionevent"];
const typeOf = ({ type }: Fields): string => stringOf(type).normalize("NFKC").toLowerCase().replace(/[\W_]/g, "");

const statusOf = ({ outcome }: Fields): string => stringOf(fieldsOf(outcome).status);

/**
 * The advice in EvoMap's records: each Gene, and each successful Capsule that says something of its own. Events and
 * Capsules give a Gene its track record. Only prose is read: `validation` commands and diffs are not even kept.
 */
export function fromEvoMap(records: Fields[]): { advice: ImportedLesson[]; skipped: string[] } {
  const [genes = [], capsules = [], events = []] = TYPES.map((type) => records.filter((each) => typeOf(each) === type));
  const reported = new Set(events.map(({ capsule_id }) => capsule_id));
  const outcomes = new Map<unknown, string[]>();
  for (const use of [...events, ...capsules.filter(({ id }) => !reported.has(id))]) {
    for (const id of [use.gene ?? [], listOf(use.genes_used)].flat())
      outcomes.set(id, [...(outcomes.get(id) ?? []), statusOf(use)]);
  }

  const advice = new Map<string, ImportedLesson>();
  // Events share their file with records of other kinds, which hold no advice.
  const skipped = records
    .filter((record) => !TYPES.includes(typeOf(record)) && stringsIn(record.strategy).length > 0)
    .map(({ id }) => `${redact(stringOf(id))}: its type is neither Gene nor Capsule`);
  for (const record of [...genes, ...capsules.filter((capsule) => statusOf(capsule) !== "failed")]) {
    const [id, text] = [redact(stringOf(record.id)), redact(adviceText(record))];
    const statuses = typeOf(record) === "gene" ? (outcomes.get(id) ?? []) : [statusOf(record)];
    const count = (status: string): number => statuses.filter((each) => each === status).length;
    const signals = [record.signals_match, record.trigger, record.preconditions].flatMap(stringsIn);
    if (!text || text.length > LONGEST_ADVICE) {
      skipped.push(`${id}: ${text ? `its advice is over ${LONGEST_ADVICE} characters` : "it gives no advice"}`);
    } else if (holdsCommandOrLink(text)) {
      skipped.push(`${id}: it holds a command or a link`);
    } else if (!advice.has(text)) {
      const where = signals.slice(0, MOST_SIGNALS).map(redact);
      advice.set(text, { id, text, signals: where, worked: count("success"), failed: count("failed") });
    }
  }
  return { advice: [...advice.values()], skipped };
}
