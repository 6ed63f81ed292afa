import type { JournalEvent } from "../../memory/journal-events.ts";
import type { Skill } from "../../skills/skill.ts";
import type { Signals } from "./choose.ts";
import { triesOn } from "./tries.ts";

/** What the journal alone says of a skill. A single run reads no conversations to choose its intent. */
export function journalSignals(skill: Skill, journal: JournalEvent[], now: number): Signals {
  return { findings: [], tries: triesOn(skill, journal, now) };
}
