import { languageOf } from "../../core/language.ts";
import type { Skill } from "../../skills/skill.ts";

/** The lines that send an assistant to a reference. They are written by code, since a move is only as good as its line. */
interface Pointers {
  section(neededFor: string, file: string): string;
  detail(file: string): string;
}

const ENGLISH: Pointers = {
  section: (neededFor, file) => `For ${neededFor}, read \`${file}\`.`,
  detail: (file) => `Only if the above does not cover the request, read \`${file}\`.`,
};

const POINTERS: Record<string, Pointers> = {
  "Simplified Chinese": {
    section: (neededFor, file) => `涉及${neededFor}时，先读 \`${file}\`。`,
    detail: (file) => `仅当以上内容不足以处理请求时，再读 \`${file}\`。`,
  },
  "Traditional Chinese": {
    section: (neededFor, file) => `涉及${neededFor}時，先讀 \`${file}\`。`,
    detail: (file) => `僅當以上內容不足以處理請求時，再讀 \`${file}\`。`,
  },
};

export const pointersFor = (skill: Skill): Pointers => POINTERS[languageOf(skill.text)] ?? ENGLISH;
