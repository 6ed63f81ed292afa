import { terms } from "../../core/similarity.ts";

/** The stems that say what a request asks for, each once. */
export type Topic = string[];

const ASK_CHARACTERS = 200;
const MOST_WORDS = 10;
/** Short enough to join "summary" with "summarise", and "translate" with "translation". */
const STEM_LETTERS = 6;

const singular = (word: string): string => word.replace(/(?<=[a-z]{2}[a-rt-z])s$/, "");

const stemOf = (word: string): string =>
  singular(word)
    .replace(/(?<=[a-z]{4})(?:ing|ed|ly)$/, "")
    .replace(/(?<=[a-z]{3})(?:ie|e|y)$/, "")
    .slice(0, STEM_LETTERS);

/** Grammar, courtesies, small talk, steering, and the verbs and nouns that any request may have. */
const EMPTY = new Set(
  `a about above add after again ago ahead all also am an and another answer any anything are as ask at awesome back bad be
  because been before below best better bit both but by bye can carry change check come continue cool could create day
  detail did do does doing don done down draft each else even evening everything explain few file find fine first
  following for from generate get give go going good got great had haha has have he hello help her here hey hi him his
  how i idea if in instead into is it its joke just keep kind know last less let like line list little ll lol long longer
  look lot made make making many maybe me mean more morning most much my need new next nice night no not nothing now of
  off ok okay old on once one only option or other our out over part perfect please pls prepare proceed produce put
  question quick re ready really resume right said same say see she short shorter should show skill so some something sorry
  sound start step still stop stuff sure take tell text than thank that the their them then there these they thing think
  this those three time to today together tomorrow too try turn two up us use used user using ve version very wait want was
  way we well were what when where which who why will wish with work would write writing yeah yep yes yesterday yet you your
  code repo repository project branch function method class variable test bug error build commit diff readme import open read
  一下 一個 一个 一份 一篇 一段 一些 一點 一点 這個 这个 那個 那个 這些 这些 這份 这份 這段 这段 這篇 这篇 這樣 这样 這裡 这里 下面 以下 上面 剛才 刚才
  幫我 帮我 給我 给我 幫忙 帮忙 麻煩 麻烦 請問 请问 可以 能不能 需要 想要 我想 我要 我的 我們 我们 你的 你們 你们 什麼 什么 怎麼 怎么 怎麼樣 怎么样 為什麼
  为什么 如何 如果 然後 然后 還是 还是 還有 还有 就是 是不是 有沒有 有没有 沒有 没有 已經 已经 現在 现在 今天 明天 昨天 最近 根據 根据 按照 關於 关于 生成
  整理 寫一 写一 做一 看看 看一 看一下 內容 内容 東西 东西 問題 问题 文件 檔案 繼續 继续 接著 接着 下一步 好的 好了 謝謝 谢谢 感謝 感谢 你好 您好 早上 早安 晚上 晚安
  哈哈 在嗎 在吗 再見 再见 知道 明白 收到 辛苦 不錯 不错 笑話 笑话 詳細 详细 簡單 简单 多少 解釋 解释 告訴 告诉 希望 要是 使用 用戶 用户 技能 時候 时候 出來 出来
  代碼 代码 程式 項目 项目 專案 函數 函数 測試 测试`
    .split(/\s+/)
    .map(singular),
);
const PARTICLES =
  /[的了嗎吗呢吧啊呀哦嗯把將将請请幫帮給给我你他她它這这那個个份是在和與与跟也都就再還还很要想能寫写做成下一些為为用從从到們们好封件款篇張张條条段]+/u;
/** The dictionary has entries such as 写个 and 我把, which are no words. */
const PHRASE = /^(?:[我你這这那].|.[個个了我])$/u;

const HAN = /\p{sc=Han}+/gu;
let segmenter: Intl.Segmenter | undefined;

/** Characters that the dictionary leaves single are often one word that it lacks, so they go by pairs. */
function chineseWords(run: string): string[] {
  segmenter ??= new Intl.Segmenter("zh", { granularity: "word" });
  const segments = Array.from(segmenter.segment(run), ({ segment }) => segment);
  const singles = segments.map((segment) => (segment.length > 1 ? " " : segment.replace(PARTICLES, " "))).join("");
  return [...segments.filter((segment) => segment.length > 1 && !PHRASE.test(segment)), ...terms(singles)];
}

const tellingStem = (word: string): string =>
  word.length > 1 && !/^\d/.test(word) && !EMPTY.has(singular(word)) ? stemOf(word) : "";

/** A history has few words, each many times over. */
const stems = new Map<string, string>();

/** All the words of a text that tell one subject from another. */
export function wordsOf(text: string): string[] {
  const telling = new Set<string>();
  for (const word of terms(text.replace(HAN, " ")).concat(...(text.match(HAN) ?? []).map(chineseWords))) {
    if (!stems.has(word)) stems.set(word, tellingStem(word));
    const stem = stems.get(word);
    if (stem) telling.add(stem);
  }
  return [...telling];
}

/** What a request asks, without what it pastes: its first paragraph, or its last when the pasted text comes first. */
export function askIn(request: string): string {
  const paragraphs = request.trim().split(/\n\s*\n|```/);
  const [first = "", last = ""] = [paragraphs[0], paragraphs.at(-1)];
  const [opening = ""] = first.split(/(?<=.{4})(?:[:：](?!\/\/|\d)|\n)/, 1);
  const ask = opening.length > ASK_CHARACTERS && last.length <= ASK_CHARACTERS ? last : opening;
  return ask.slice(0, ASK_CHARACTERS).trim();
}

export const topicOf = (ask: string): Topic =>
  wordsOf(ask.replace(/https?:\/\/\S+|"[^"]*"|“[^”]*”|「[^」]*」|\[[^\]]*\]|<[^>]*>/g, " ")).slice(0, MOST_WORDS);

export const sharedWords = (one: Topic, other: Topic): number => one.filter((word) => other.includes(word)).length;

/** Over half of each is in the other, or all of a phrase is. "Translate, French" is not "translate, contract". */
export function isSameTopic(one: Topic, other: Topic): boolean {
  const shared = sharedWords(one, other);
  return shared > Math.max(one.length, other.length) / 2 || shared >= Math.max(2, Math.min(one.length, other.length));
}
