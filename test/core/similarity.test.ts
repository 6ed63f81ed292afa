import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { languageOf } from "../../src/core/language.ts";
import { nearDuplicateGroups, terms } from "../../src/core/similarity.ts";

const largest = (texts) => Math.max(...nearDuplicateGroups(texts).map((group) => group.length));
const word = (n) => `w${n.toString(26).replace(/\d/g, (digit) => "qrstuvwxyz"[digit])}`;
const words = (from, length) => Array.from({ length }, (_, index) => word(from + index)).join(" ");

test("terms are words, and pairs of characters in Chinese", () => {
  expect(terms("Résumé for ＡＩ新聞摘要, v2 好")).toEqual(["résumé", "for", "ai", "新聞", "聞摘", "摘要", "v2", "好"]);
});

describe("near-duplicates", () => {
  test.each([
    ["How do I cancel my transfer?", "how can I cancel the transfer"],
    [
      "Summarise the quarterly sales report for the Berlin office",
      "Summarize the quarterly sales report for the Berlin office.",
    ],
    ["請幫我整理今天的人工智慧新聞，重點放在開源模型", "麻煩整理一下今天的人工智慧新聞,重點放在開源模型上"],
    ["把下周三的产品评审会议改到周五下午并通知所有参会人", "把下周三的产品评审会议改到周五下午并告知所有参会人"],
    [`Ticket 17: ${words(0, 30)}`, `Ticket 18: ${words(0, 30)}`],
  ])("%s", (one, other) => {
    expect(nearDuplicateGroups([one, "Something else entirely", other])).toEqual([[0, 2], [1]]);
  });

  test.each([
    ["What is 12+7?", "What is 30+4?"],
    ["What is 12+7?", "What is 12-7?"],
    [
      "Convert 5 miles to kilometres and round it to one decimal place",
      "Convert 8 miles to kilometres and round it to one decimal place",
    ],
    ["My card has arrived", "My card has not arrived"],
    ["今天台北的天氣如何", "今天高雄的交通如何"],
    ["👍", "👎"],
  ])("not %s and %s", (one, other) => {
    expect(largest([one, other])).toBe(1);
  });

  test("a long shared instruction is no likeness, but the same content under it is", () => {
    const texts = Array.from({ length: 60 }, (_, n) => `${words((n % 3) * 200, 200)}\n${words(1000 + n * 10, 10)}`);
    const groups = nearDuplicateGroups([...texts, `${texts[7]} today`]);
    expect(groups.filter((group) => group.length > 1)).toEqual([[7, 60]]);
  });

  test("numbered tasks under one template stay apart", () => {
    expect(
      largest(Array.from({ length: 100 }, (_, n) => `${words(0, 40)} What is ${n % 10}+${Math.floor(n / 10)}?`)),
    ).toBe(1);
    expect(largest(Array.from({ length: 20 }, (_, n) => `請摘要第 ${n} 號工單，並列出下一步該由誰負責處理`))).toBe(1);
  });

  test("a chain of small steps does not become one group", () => {
    const size = largest(Array.from({ length: 60 }, (_, n) => words(n * 3, 20)));
    expect(size).toBeGreaterThan(1);
    expect(size).toBeLessThanOrEqual(8);
  });

  test("the groups are a partition that does not depend on the order", () => {
    const text = fc.tuple(fc.nat(40), fc.nat(15)).map(([from, length]) => words(from, length));
    const named = (texts) => nearDuplicateGroups(texts).map((group) => `${group.map((index) => texts[index]).sort()}`);
    fc.assert(
      fc.property(fc.array(text, { maxLength: 30 }), (texts) => {
        expect(
          nearDuplicateGroups(texts)
            .flat()
            .sort((a, b) => a - b),
        ).toEqual([...texts.keys()]);
        expect(named(texts).sort()).toEqual(named(texts.toReversed()).sort());
      }),
      { seed: 1 },
    );
  });
});

test.each([
  ["English", "Translate the user's text into Chinese, for example 你好, and keep the tone."],
  ["English", ""],
  [
    "Traditional Chinese",
    "用 GitHub API 整理這週的 pull request，並寫成摘要。\n```sh\ngh pr list --state all --limit many\n```",
  ],
  ["Simplified Chinese", "用 GitHub API 整理这周的 pull request，并写成摘要。"],
  ["Japanese", "会議の議事録を要約してください。"],
  ["Korean", "회의록을 요약해 주세요."],
  ["Spanish", "Resume el texto y escribe una lista con los puntos clave."],
  ["German", "Fasse die Notizen zusammen und nenne die nächsten Schritte."],
])("languageOf: %s", (language, text) => {
  expect(languageOf(text)).toBe(language);
});
