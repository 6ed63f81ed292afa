import { expect, test } from "vitest";
import { word } from "../../bench/sim/world.ts";
import { overlaps } from "../../src/health/overlap.ts";

const prose = (seed: unknown, words: number) => Array.from({ length: words }, (_, at) => word(seed, at)).join(" ");
const pairs = (texts: string[]) =>
  overlaps(texts, 0.6)
    .map(({ first, second }) => [first, second])
    .sort();
const templated = (count: number, share: number) =>
  Array.from({ length: count }, (_, index) => `${prose("template", share * 200)}\n${prose(index, (1 - share) * 200)}`);

test("a template is not an overlap, but a copy among its users is", () => {
  expect(pairs(templated(3, 0.8))).toEqual([]);
  const texts = templated(30, 0.9);
  expect(pairs([...texts, `${texts[7].toUpperCase().replaceAll(" ", "\r\n")} one more line`])).toEqual([[7, 30]]);
});

test("three copies of one skill are found", () => {
  const copies = ["a", "b", "c"].map((ending) => `${prose("copy", 100)} ${ending}`);
  expect(pairs(copies)).toEqual([
    [0, 1],
    [0, 2],
    [1, 2],
  ]);
});

test("many copies are found, beside a template and apart from one another's", () => {
  const copies = (seed: string, count: number) =>
    Array.from({ length: count }, (_, index) => `${prose(seed, 100)} version ${index}`);
  const found = pairs([...copies("one", 6), ...copies("other", 5), ...templated(8, 0.9)]);
  expect(found).toHaveLength(15 + 10);
  expect(found.filter(([first, second]) => first < 6 !== second < 6 || second > 10)).toEqual([]);
  expect(new Set(pairs(copies("one", 200)).flat()).size).toBe(200);
});

test("Chinese needs no spaces", () => {
  const text = "每天早上抓取三個新聞網站的頭條，挑出最重要的五則，用繁體中文寫成摘要，每則附上來源連結。";
  expect(
    pairs([text, "檢查程式碼的變更，找出錯誤並提出修改建議，用繁體中文回覆。", text.replace("五則", "三則")]),
  ).toEqual([[0, 2]]);
});
