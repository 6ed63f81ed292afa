import { describe, expect, test } from "vitest";
import { kindsIn } from "../../src/pipeline/discover/kinds.ts";
import { typedRequests } from "../../src/pipeline/discover/requests.ts";
import type { ConversationSummary } from "../../src/sessions/conversation.ts";
import { DAY } from "../support/usage.ts";
import { chat, NOW, ONE_OFFS, ORDINARY, REWORDED } from "./samples.ts";

const kindsOf = (conversations: ConversationSummary[]) =>
  kindsIn(typedRequests(conversations, NOW), [], 3).map(({ requests }) => requests.map(({ text }) => text).sort());

const apart = (texts: string[]) => texts.map((text) => chat([text]));

describe("a kind of request", () => {
  test.each(REWORDED)("is found in three rewordings: %s", (...texts) => {
    expect(kindsOf(apart([...texts, ...ONE_OFFS]))).toEqual([texts.toSorted()]);
  });

  test("is told from the others, and from all the noise", () => {
    const found = kindsOf(apart([...REWORDED.flat(), ...ONE_OFFS, ...ORDINARY, ...ORDINARY, ...ORDINARY]));
    expect(found.sort()).toEqual(REWORDED.map((texts) => texts.toSorted()).sort());
  });

  test("may be typed in the same words, on different days", () => {
    expect(kindsOf(apart(Array(3).fill("Summarise the news on solar power")))).toHaveLength(1);
  });
});

describe("no kind comes of", () => {
  const [texts] = REWORDED;
  const [text] = texts;

  test.each(ORDINARY)("%s", (ordinary) => {
    expect(kindsOf(apart(Array(4).fill(ordinary)))).toEqual([]);
  });

  test.each([
    ["two conversations", () => [chat(texts.slice(0, 2)), chat(texts.slice(2))]],
    ["copies of a conversation", () => [1, 2, 3].map(() => chat([text], { at: NOW - DAY }))],
    ["retries", () => [1, 2, 3].map((minute) => chat([text], { at: NOW - DAY + minute * 200_000 }))],
    ["forks", () => texts.map((each) => chat([each], { copy: true }))],
    ["a host's job", () => texts.map((each) => ({ ...chat([each]), job: "daily" }))],
    ["a script on a timer", () => [1, 2, 3, 5].map((day) => chat([text], { at: NOW - day * DAY + day * 9000 }))],
    ["requests of long ago", () => texts.map((each) => chat([each], { at: NOW - 100 * DAY }))],
    ["turns that edited code", () => texts.map((each) => chat([each], { tools: [{ name: "Edit" }] }))],
    ["follow-ups alone", () => texts.map((each) => chat(["hello", each]))],
  ])("%s", (_, conversations) => {
    expect(kindsOf(conversations())).toEqual([]);
  });
});
