import { expect, it } from "vitest";
import { isCorrection } from "../../src/sessions/corrections.ts";

it.each([
  "that's wrong",
  "That’s not what I asked for.",
  "No, use tabs.",
  "You forgot the links",
  "Thanks, but the dates are wrong.",
  "way too verbose",
  "不對",
  "不对，日期写错了",
  "對不起，這不是我要的",
  "不錯，但是漏了來源",
  "我說過要條列",
  "太长了",
  "別再加表情符號",
  "怎么又没加链接",
])("takes %j for a correction", (text) => {
  expect(isCorrection(text)).toBe(true);
});

it.each([
  "no problem",
  "No, thanks.",
  "No, that's all.",
  "Nothing wrong with that!",
  "Not bad, and not too long.",
  "Sorry, I was wrong.",
  "Fix the wrong index in my parser",
  "My test is wrong, can you look?",
  "What's wrong with this query?",
  "Tell me if that's wrong",
  'Translate "that\'s wrong" into French',
  "Reply to this: no, you forgot my order",
  "Here is the log\n```\nthat is wrong\n```",
  "不錯",
  "沒錯",
  "没错，就是这样",
  "對不對？",
  "對不起",
  "這樣是不是這個意思",
  "沒什麼不對",
  "我的程式算錯了，幫我看看",
  "「不對」的英文怎麼說",
  "抱歉，我說錯了",
  "画一个不对称的图形",
])("does not take %j for one", (text) => {
  expect(isCorrection(text)).toBe(false);
});
