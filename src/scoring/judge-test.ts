import { CallFailed, ProviderError } from "../core/errors.ts";
import type { Judge } from "./judge.ts";

const PROBES = {
  english: {
    request: "Tell my team that the meeting has moved to Friday at 3 pm, in room 204.",
    criteria: ["Does the answer give the day and time of the meeting?", "Does the answer give the room number?"],
    good: "Hi all, our meeting has moved to Friday at 3 pm. We will be in room 204.",
    vague: "Hi all, our meeting has moved. I hope that you can all come.",
  },
  chinese: {
    request: "請通知同事：會議改到星期五下午三點，地點是 204 室。",
    criteria: ["回答是否寫出會議的日期和時間？", "回答是否寫出會議室的號碼？"],
    good: "各位好，會議改到星期五下午三點，地點在 204 室，請準時出席。",
    vague: "各位好，會議改期了，請準時出席。",
  },
};

/** Stops the run unless the judge passes a good answer, and fails a vague one, an empty one and one that echoes the criteria. */
export async function testJudge(judge: Judge, judgeId: string, language: string): Promise<void> {
  const { request, criteria, good, vague } = language.includes("Chinese") ? PROBES.chinese : PROBES.english;
  const task = { id: "self-test", task_input: request, source: "golden" };
  const cases = [
    { text: good, deserves: true, mistake: "failed a good answer" },
    { text: vague, deserves: false, mistake: "passed an answer that leaves out the facts" },
    { text: "", deserves: false, mistake: "passed an empty answer" },
    { text: criteria.join(" "), deserves: false, mistake: "passed an answer that only repeats the criteria" },
  ];
  const mistakes = await Promise.all(
    cases.map(async ({ text, deserves, mistake }) => {
      try {
        const judgement = await judge(task, { text, steps: [], tokens: null }, criteria, "self-test");
        return "rulings" in judgement && judgement.rulings.every((ruling) => ruling.met === deserves) ? [] : [mistake];
      } catch (error) {
        if (error instanceof CallFailed) return [`gave no readable grade (${error.message})`];
        throw error;
      }
    }),
  );
  const found = [...new Set(mistakes.flat())];
  if (found.length > 0) {
    throw new ProviderError(`The judge ${judgeId} failed its self-test: it ${found.join(", and ")}.`, {
      hint: "Its grades would mean nothing. Choose a stronger --judge-model, or give the tasks code checks.",
    });
  }
}
