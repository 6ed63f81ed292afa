import { after, afterLast, before, extract, startsWithAny } from "../text.ts";

/** What a `user` message from Hermes really is. */
export type UserText =
  { kind: "request" | "scheduled"; text: string; skills: string[] } | { kind: "notice" | "wake" | "housekeeping" };

const INVOKED = /^\[(?:IMPORTANT|SYSTEM): The user has invoked the "([^"\n]+)" skill( bundle)?,/gm;
const AUTO_LOADED = /^\[(?:IMPORTANT|SYSTEM): The "([^"\n]+)" skill is auto-loaded\./gm;
const PRELOADED = /"([^"\n]{1,200})" skill (?:preloaded|is auto-loaded via config)/g;
const BANNER = /^\[(?:IMPORTANT|SYSTEM): The (?:user has invoked the "|"[^"\n]+" skill is auto-loaded|following skill)/;
const SCHEDULED = /\[(?:IMPORTANT|SYSTEM): You are running as a scheduled cron job\./;
const INSTRUCTION = "The user has provided the following instruction alongside the skill invocation: ";
const SKILL_END = "then run them with the terminal tool using the absolute path.";
const SKILL_NOTES = /^(?:\s*(?:\[(?:Skill |This skill has)[^\]]*\]|- \S+ +-> .*|Load any of these with .*))*/;
const SUMMARIES = ["[CONTEXT COMPACTION", "[CONTEXT SUMMARY]:", "[PRIOR CONTEXT"];
const WAKES = [
  "[IMPORTANT:",
  "[SYSTEM: Background",
  "[Your active task list",
  "[Planning state preserved",
  "[ASYNC DELEGATION",
  "Cronjob Response:",
];
const NOTICES = [
  "[System:",
  "[SYSTEM:",
  "You just executed tool calls but returned an empty",
  "You've reached the maximum number of tool-calling iterations",
];

const namesIn = (text: string, banner: RegExp): string[] =>
  [...text.matchAll(banner)].flatMap(([, name, bundle]) => (name && !bundle ? name : []));

export const preloadedSkills = (systemPrompt: string): string[] =>
  /skill (?:preloaded|is auto-loaded via config)/.test(systemPrompt) ? namesIn(systemPrompt, PRELOADED) : [];

export const isSummary = (text: string): boolean => startsWithAny(text, SUMMARIES);

/** The real message that compaction merged into its summary, if any. */
export function besideSummary(text: string): string {
  const prior = extract(text, "[PRIOR CONTEXT", "[END OF PRIOR CONTEXT").inside[0];
  return (after(prior ?? afterLast(text, "--- END OF CONTEXT SUMMARY") ?? "", "\n") ?? "").trim();
}

/** Separates the messages that the user sent in mid-turn from the text that carried them. */
export function outOfBand(text: string): { messages: string[]; rest: string } {
  const { inside, rest } = extract(text, "[OUT-OF-BAND USER MESSAGE", "[/OUT-OF-BAND USER MESSAGE]");
  return { messages: inside.map((message) => after(message, "]") ?? ""), rest: inside.length ? rest.trimEnd() : rest };
}

function fromBanner(text: string): { text: string; skills: string[] } {
  const isBundle = before(text, "\n").includes(" skill bundle,");
  const bundled = (isBundle && /^Skills loaded: (.+)$/m.exec(text)?.[1]?.split(",")) || [];
  const skills = [...namesIn(text, INVOKED), ...namesIn(text, AUTO_LOADED), ...bundled];
  const command = `/${/"\/?([^"\n]+)"/.exec(text)?.[1] ?? ""}`;
  if (isBundle) {
    const instruction = after(before(text, "\n\n[Loaded as part of the "), "\nUser instruction: ");
    return { text: instruction ?? command, skills };
  }
  const words = before(text, "]").includes("is auto-loaded")
    ? afterLast(text, SKILL_END)?.replace(SKILL_NOTES, "")
    : afterLast(text, INSTRUCTION);
  return { text: before(words ?? "", "\n\n[Runtime note:").trim() || command, skills };
}

export function readUserText(whole: string): UserText {
  const text = whole.trim();
  if (isSummary(text)) {
    const merged = besideSummary(text);
    return merged && !isSummary(merged) ? readUserText(merged) : { kind: "notice" };
  }
  const banner = BANNER.test(text);
  const note = text.search(SCHEDULED);
  if (note === 0 || (banner && note > 0)) {
    const prompt = after(text.slice(note), "]\n\n") ?? "";
    return { kind: "scheduled", text: prompt, skills: fromBanner(text.slice(0, note)).skills };
  }
  if (banner) return { kind: "request", ...fromBanner(text) };
  if (text.startsWith("Review the conversation above and")) return { kind: "housekeeping" };
  if (startsWithAny(text, WAKES)) return { kind: "wake" };
  if (startsWithAny(text, NOTICES)) return { kind: "notice" };
  if (text.startsWith("[System note:")) return { kind: "request", text: after(text, "]\n\n") ?? "", skills: [] };
  const steered = text.startsWith("[OUT-OF-BAND") ? outOfBand(text).messages.join("\n") : "";
  return { kind: "request", text: steered || text, skills: [] };
}
