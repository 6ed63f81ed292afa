import { existsSync } from "node:fs";
import { join } from "node:path";
import { digest } from "../../core/hash.ts";
import { keyOf, type Signal } from "../../memory/everyday/signals.ts";
import { type Entry, hasHighPriority, isClosed } from "../../memory/learnings/entry.ts";
import { comparableName } from "../../sessions/skill-signals.ts";
import { keptText, signalOf } from "./new-signal.ts";

export const LEARNINGS = ".learnings";

const NO_AREA = /^(?:general|all|other|通用|其他)$/;

/** No field says which skill an entry is about. A plain word in its text, such as pdf, is too loose to say so. */
function subjectsOf({ area, labels, text, fix }: Entry, skills: Set<string>): string[] {
  const tagged = `${area},${labels}`.split(/[,，、;/\\`|()]/).flatMap((part) => [part, ...part.split(/\s+/)]);
  const labelled = tagged.map(comparableName).filter((name) => skills.has(name));
  if (labelled.length > 0) return [...new Set(labelled)];
  const prose = `${text} ${fix}`.normalize("NFKC").toLowerCase().replaceAll("_", "-");
  const words = new Set(prose.match(/[a-z0-9-]+/g));
  const isMentioned = (name: string): boolean => {
    if (/[^ -~]/.test(name)) return prose.includes(name);
    const marked = [`\`${name}\``, `${name} skill`, `${name} 技能`, `${name}技能`].some((form) => prose.includes(form));
    return words.has(name) && (name.includes("-") || marked);
  };
  const mentioned = [...skills].filter(isMentioned);
  return mentioned.length > 0 ? mentioned : [comparableName(area).replace(NO_AREA, "")];
}

/** What the `.learnings/` of these folders hold. An entry about no skill goes under its area, as a kind of task. */
export async function signalsInLearnings(
  folders: string[],
  skills: Set<string>,
  now: number,
): Promise<{ signals: Signal[]; notices: string[] }> {
  if (!folders.some((folder) => existsSync(join(folder, LEARNINGS)))) return { signals: [], notices: [] };
  const { entries, notices } = await (await import("../../memory/learnings/folder.ts")).readLearnings(folders);
  const signals = entries.flatMap((entry) => {
    const { kind, mark, text, times } = entry;
    const given = {
      kind,
      text,
      times,
      id: digest(mark, keptText(text)),
      at: Math.min(entry.at, now),
      source: LEARNINGS,
    };
    const [fix, urgent] = [keptText(entry.fix) || undefined, hasHighPriority(entry)];
    const status = isClosed(entry) ? "closed" : "pending";
    return subjectsOf(entry, skills).map((subject) => signalOf({ ...given, subject, fix, urgent, status }));
  });
  return { signals: [...new Map(signals.map((signal) => [keyOf(signal), signal])).values()], notices };
}
