import { excerpt } from "../../core/excerpt.ts";
import { languageOf } from "../../core/language.ts";
import { PLACEHOLDER, redact } from "../../core/secrets.ts";
import type { Skill } from "../../skills/skill.ts";

// Criteria that need no model, in the languages whose corrections the free pass finds.

interface Phrases {
  wish(words: string): string;
  purpose: string;
}

const ENGLISH: Phrases = {
  wish: (words) => `Does the answer already do what this user asks: "${words}"`,
  purpose: "Does the answer give the user what they asked for?",
};

const OTHERS: Record<string, Phrases> = {
  "Traditional Chinese": {
    wish: (words) => `回答是否已做到使用者的這項要求：「${words}」`,
    purpose: "回答是否提供了使用者要的內容？",
  },
  "Simplified Chinese": {
    wish: (words) => `回答是否已做到用户的这项要求：“${words}”`,
    purpose: "回答是否提供了用户要的内容？",
  },
};

const languageTyped = (text: string): string => languageOf(text.replace(PLACEHOLDER, " "));
const phrasesFor = (text: string): Phrases => OTHERS[languageTyped(text)] ?? ENGLISH;

/** A short message is often the same in both scripts, so they count as one language. */
export const isChinese = (text: string): boolean => languageTyped(text).endsWith("Chinese");

export const quotedWish = (words: string): string => phrasesFor(words).wish(words);

export function purposeQuestion({ description, text }: Skill): string {
  const { purpose } = phrasesFor(description || text);
  return description ? `${purpose} (${excerpt(redact(description), 200)})` : purpose;
}
