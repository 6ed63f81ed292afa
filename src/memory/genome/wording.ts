import { type Genome, genesOf, RANGES, STAGES } from "./genes.ts";

/** Lists are indexed by the gene's value; `tools` by its third of the range. */
interface Wording {
  heading: string;
  style: string[];
  stages: string[];
  pipeline(shares: string[]): string;
  steps(most: number): string;
  breadth(ways: number): string;
  tools: string[];
  retries(most: number): string;
  verification: string[];
  density: string[];
  precedence: string;
}

const ENGLISH: Wording = {
  heading: "How to work",
  style: [
    "Break the request into parts and reason through each.",
    "Go straight to the most likely answer.",
    "Look past the obvious approach.",
    "Keep to proven methods, and assume nothing that was not given.",
  ],
  stages: ["facts", "options", "value", "risks", "decision"],
  pipeline: (shares) => `Think in stages, without writing them out: ${shares.join(", ")}.`,
  steps: (most) => (most === 1 ? "Finish in one step." : `Take at most ${most} steps.`),
  breadth: (ways) => (ways === 1 ? "Follow one approach." : `Weigh ${ways} approaches, then choose one.`),
  tools: [
    "Use a tool only when you cannot do without it.",
    "Use a tool when you are unsure of a fact.",
    "Use a tool for every fact that one can confirm.",
  ],
  retries: (most) =>
    most === 0
      ? "If a step fails, say so and do not retry."
      : `Retry a failed step ${most === 1 ? "once" : `up to ${most} times`}.`,
  verification: [
    "Answer without a second pass.",
    "Reread the answer once before you send it.",
    "Check the answer against each requirement before you send it.",
    "Check every requirement, fact and figure, fix what is wrong, then check again.",
  ],
  density: [
    "Give only the result, with no introduction or explanation.",
    "Give the result and the little that is needed to use it.",
    "Give the result with its reasons and details.",
  ],
  precedence: "The task's own rules come first.",
};

const TRADITIONAL: Wording = {
  heading: "工作方式",
  style: [
    "把請求拆成幾個部分，逐一推理。",
    "直接採用最可能的答案。",
    "不要只看最明顯的做法。",
    "沿用可靠的做法，不假設沒有給的資訊。",
  ],
  stages: ["事實", "選項", "價值", "風險", "決定"],
  pipeline: (shares) => `分階段思考，但不要寫出來：${shares.join("、")}。`,
  steps: (most) => `最多用 ${most} 個步驟。`,
  breadth: (ways) => (ways === 1 ? "只用一種做法。" : `比較 ${ways} 種做法後選一種。`),
  tools: ["非用不可時才用工具。", "對事實沒把握時就用工具。", "能用工具確認的事實都要確認。"],
  retries: (most) => (most === 0 ? "步驟失敗就直說，不要重試。" : `步驟失敗時最多重試 ${most} 次。`),
  verification: [
    "直接回答，不必複查。",
    "送出前把回答重讀一遍。",
    "送出前逐項核對要求。",
    "核對每項要求、事實和數字，改正後再核對一次。",
  ],
  density: ["只給結果，不加開場白或解釋。", "給出結果和必要的簡短說明。", "給出結果，並附上理由和細節。"],
  precedence: "任務本身的規則優先。",
};

const SIMPLIFIED: Wording = {
  heading: "工作方式",
  style: [
    "把请求拆成几个部分，逐一推理。",
    "直接采用最可能的答案。",
    "不要只看最明显的做法。",
    "沿用可靠的做法，不假设没有给出的信息。",
  ],
  stages: ["事实", "选项", "价值", "风险", "决定"],
  pipeline: (shares) => `分阶段思考，但不要写出来：${shares.join("、")}。`,
  steps: (most) => `最多用 ${most} 个步骤。`,
  breadth: (ways) => (ways === 1 ? "只用一种做法。" : `比较 ${ways} 种做法后选一种。`),
  tools: ["非用不可时才用工具。", "对事实没把握时就用工具。", "能用工具确认的事实都要确认。"],
  retries: (most) => (most === 0 ? "步骤失败就直说，不要重试。" : `步骤失败时最多重试 ${most} 次。`),
  verification: [
    "直接回答，不必复查。",
    "发送前把回答重读一遍。",
    "发送前逐项核对要求。",
    "核对每项要求、事实和数字，改正后再核对一次。",
  ],
  density: ["只给结果，不加开场白或解释。", "给出结果和必要的简短说明。", "给出结果，并附上理由和细节。"],
  precedence: "任务本身的规则优先。",
};

const WORDINGS: Record<string, Wording> = {
  English: ENGLISH,
  "Traditional Chinese": TRADITIONAL,
  "Simplified Chinese": SIMPLIFIED,
};

export const GENOME_LANGUAGES: string[] = Object.keys(WORDINGS);

/** A genome as instructions, in a language as `languageOf` names it. Any that has no wording gets English. */
export function describeGenome(genome: Genome, language: string): { heading: string; sentences: string[] } {
  const words = WORDINGS[language] ?? ENGLISH;
  const genes = genesOf(genome);
  const total = STAGES.reduce((weights, stage) => weights + genes[stage], 0);
  const shares = STAGES.flatMap((stage, at) =>
    genes[stage] > 0 ? [`${words.stages[at]} ${Math.round((100 * genes[stage]) / total)}%`] : [],
  );
  const sentences = [
    words.precedence,
    words.style[genes.style],
    // One stage is no pipeline.
    shares.length > 1 ? words.pipeline(shares) : undefined,
    words.breadth(genes.breadth),
    words.steps(genes.steps),
    words.tools[Math.floor((genes.tools * words.tools.length) / (RANGES.tools[1] + 1))],
    words.retries(genes.retries),
    words.verification[genes.verification],
    words.density[genes.density],
  ];
  return { heading: words.heading, sentences: sentences.filter((sentence) => sentence !== undefined) };
}
