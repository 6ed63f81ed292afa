import type { ConversationSummary, TurnSummary } from "../../src/sessions/conversation.ts";
import { DAY } from "../support/usage.ts";

// Model-written and model-labelled.

export const NOW = Date.parse("2026-09-01T12:00:00Z");

let made = 0;

/** A conversation at an irregular time within the last weeks. `turn` overrides each turn's fields. */
export function chat(requests: string[], turn: Partial<TurnSummary> = {}): ConversationSummary {
  const at = NOW - ((++made * made * 7_654_321) % (60 * DAY));
  const turns = requests.map((request, index) => ({
    ...{ number: index + 1, request, at: at + index * 60_000, answer: "Done.", skills: [], tools: [] },
    ...{ correction: false, copy: false, ...turn },
  }));
  return { host: "claude-code", id: `chat-${made}`, path: `/chats/${made}.jsonl`, turns };
}

export const REWORDED = [
  [
    "Write the weekly report for the payments team",
    "Can you draft my weekly status report from these notes?\n\n- shipped search\n- hired two",
    "I need this week's report for Dana",
  ],
  [
    "Convert this recipe to metric",
    "put my pancake recipe in metric units",
    "Metric version of this recipe: 2 cups of oats",
  ],
  [
    "Proofread this: Their going to the shop.",
    "please proofread my essay",
    "Could you proofread the text below?\n\nIts late.",
  ],
  [
    "Write release notes for v2.3 from the git log",
    "draft the release notes for this sprint",
    "We're shipping tomorrow, can you put together release notes?",
  ],
  [
    "Summarise this paper for me",
    "Give me a summary of the attached paper on sleep",
    "summarize the arXiv paper at https://a.example/1",
  ],
  [
    "Make flashcards from this chapter",
    "turn these verbs into flashcards",
    "I want Anki flashcards for the list below",
  ],
  ["帮我写一下本周的周报", "根据这些记录生成周报：\n上线了搜索", "写周报，这周做了三件事：招人、搬家、开会"],
  ["把这些会议记录整理成纪要", "帮我写今天的会议纪要", "请根据下面的内容生成会议纪要"],
  ["幫我把這段翻譯成日文", "這封信請翻譯成日文", "翻譯成日文：明天見"],
  ["帮我写一篇小红书文案，推荐防晒霜", "给这款咖啡写个小红书文案", "来个小红书种草文案"],
  ["查一下台積電今天的股價", "台積電股價現在多少？", "幫我看台積電的股價和成交量"],
];

export const ORDINARY = [
  ...["check the logs", "deploy it", "open a pull request", "can you hear me?", "看一下日志", "部署一下"],
  ...["hi", "Good morning!", "thanks a lot, that's perfect", "how are you doing today?", "tell me a joke"],
  ...["I'm feeling tired and stressed today", "who are you?", "continue", "ok go ahead with the migration plan"],
  ...["Continue from where you left off.", "yes please", "make it shorter", "try again", "/compact keep the design"],
  ...["fix the failing tests", "run the tests and commit", "commit and push", "refactor the parser module"],
  ...["add a retry to fetchUser in api.ts", "why does the build fail?", "what does this function do?"],
  ...["fix the type error in the login form", "implement pagination for the orders page", "git status"],
  ...["你好", "早上好", "谢谢你", "继续", "好的，请继续", "在吗？", "我今天好累啊", "讲个笑话", "你是谁"],
  ...["修复这个bug", "跑一下测试", "帮我重构登录模块", "这里为什么报错", "提交代码", "再详细一点"],
];

export const ONE_OFFS = [
  ...[
    "What is the capital of Mongolia?",
    "Plan a trip to Kyoto in April",
    "Is the train to Kyoto covered by the pass?",
  ],
  ...["Who founded Kyoto University?", "Write a poem about autumn", "Write a toast for my sister's wedding"],
  ...["Write a complaint to my landlord", "How do I descale a kettle?", "How do vaccines work?", "How tall is K2?"],
  ...["Compare two pension plans", "Report a pothole to the council", "What should I cook this week?"],
  ...[
    "推荐几本科幻小说",
    "北京到上海的高铁要多久",
    "帮我想个猫的名字",
    "帮我算一下房贷利息",
    "量子纠缠是什么意思",
    "北京有什么好吃的",
  ],
];
