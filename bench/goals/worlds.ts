import { estimateTokens } from "../../src/core/tokens.ts";
import type { ChatReply, ChatRequest } from "../../src/models/chat.ts";
import type { SkillFiles } from "../../src/skills/skill.ts";
import { chance, word } from "../sim/world.ts";

/** A simulated library and its tasks, with a model whose true score and cost under any version are known. */
export interface GoalWorld {
  files: Record<string, string>;
  tasks: unknown[];
  play(request: ChatRequest): Partial<ChatReply>;
  trueScore(text: string, files: SkillFiles): number;
}

export const SKILL_PATH = ".hermes/skills/house/SKILL.md";
const HEAD = "---\nname: house\ndescription: Writes documents.\n---\n\n# House style\n\n";

const range = (length: number) => Array.from({ length }, (_, index) => index);
const prose = (words: number, ...key: unknown[]) =>
  range(words)
    .map((at) => word(key, at))
    .join(" ");
const average = (values: number[]) => values.reduce((total, value) => total + value, 0) / values.length;
const json = (value: unknown) => ({ text: JSON.stringify(value) });
const call = (name: string, values: unknown) => ({ toolCalls: [{ id: "c", name, arguments: JSON.stringify(values) }] });
const part = ({ messages }: ChatRequest, name: string) =>
  new RegExp(`<${name}>\\n([^]*?)\\n</${name}>`).exec(messages[1].content)?.[1] ?? "";

const CORE = [..."ABCDEFGH"].map((letter) => `Core${letter}`);
const RARE = [..."ABCD"].map((letter) => `Rare${letter}`);
/** Each task is graded on five rules; in this share of tasks, one of them is a rare one. */
const RARE_SHARE = 0.16;
const LACKING = 0.2;

export interface SavingSettings {
  /** The chance of following a rule that the skill states. */
  stated: number;
  /** The chance that a proposed edit loses a rule. */
  harmRate: number;
  /** Taken from `stated` by any change at all, which is too diffuse for a search to see. */
  hiddenLoss: number;
  /** No proposal saves anything. */
  useless: boolean;
}

function savingTasks(seed: number, extra = {}) {
  return range(250).map((index) => {
    const needed = CORE.toSorted((a, b) => chance(seed, index, a) - chance(seed, index, b)).slice(0, 5);
    if (chance(seed, index, "rare") < RARE_SHARE) needed[0] = RARE[Math.floor(chance(seed, index) * RARE.length)];
    return {
      task_input: `Write about ${prose(8, seed, index)}. It involves ${needed.join(", ")}.`,
      criteria: needed.map((id) => ({ id, check: { op: "contains", arg: `[${id}]` } })),
      ...extra,
    };
  });
}

/** The grading that both saving worlds share. `read` is all that the model has read. */
function rules(skill: string, { stated, hiddenLoss }: SavingSettings) {
  const rate = (text: string, read: string, rule: string) =>
    read.includes(`Apply ${rule}.`) ? stated - (text.includes(skill) ? 0 : hiddenLoss) : LACKING;
  return {
    answer(request: ChatRequest, words: number) {
      const [system, user] = request.messages.map(({ content }) => content);
      const read = request.messages.map(({ content }) => content).join("\n");
      const draw = chance(request);
      const met = user.match(/(?:Core|Rare)[A-H]/g).filter((rule) => chance(draw, rule) < rate(system, read, rule));
      return { text: `${met.map((rule) => `[${rule}]`).join(" ")} ${"word ".repeat(words * (0.5 + draw))}` };
    },
    trueScore(text: string, files: SkillFiles) {
      const over = (names: string[]) => average(names.map((name) => rate(text, text + Object.values(files), name)));
      return (1 - RARE_SHARE / 5) * over(CORE) + (RARE_SHARE / 5) * over(RARE);
    },
  };
}

/** Wordy rules, sections that one task in 25 needs, and a history that none does. One proposed move is of a needed rule. */
export function bloatedWorld(seed: number, settings: SavingSettings): GoalWorld {
  const paragraph = (rule: string) => `Apply ${rule}. ${prose(RARE.includes(rule) ? 60 : 40, rule)}.`;
  const sections = [...CORE, ...RARE].map((rule) => `## ${rule}\n\n${paragraph(rule)}`);
  const skill = `${HEAD}${sections.join("\n\n")}\n\n## History\n\n${prose(100, "history")}.\n`;
  const { answer, trueScore } = rules(skill, settings);

  function propose(request: ChatRequest) {
    const [body, draw] = [part(request, "skill"), chance(request)];
    const sometimes = (name: string) => chance(draw, name) < 0.7;
    const moves = [...RARE, "History", CORE[seed % CORE.length]]
      .filter((heading) => !settings.useless && sometimes(heading))
      .map((heading) => ({ heading, neededFor: heading }));
    const edits = CORE.filter((rule) => body.includes(paragraph(rule)) && sometimes(rule)).map((rule) => {
      const kept = chance(draw, rule, "harm") < settings.harmRate ? "Mind" : "Apply";
      const replace = `${kept} ${rule}. ${prose(settings.useless ? 40 : 25, rule, "anew")}.`;
      return { find: paragraph(rule), replace, reason: "Shorter." };
    });
    return json({ moves, edits });
  }

  function play(request: ChatRequest) {
    if (request.schema) return propose(request);
    const [system, user] = request.messages.map(({ content }) => content);
    const wanted = [...system.matchAll(/For (\w+), read `(.*?)`/g)].filter(([, rule]) => user.includes(rule));
    const next = wanted[request.messages.filter(({ role }) => role === "tool").length];
    return next ? call("read_skill_file", { path: next[2] }) : answer(request, 150);
  }
  return { files: { [SKILL_PATH]: skill }, tasks: savingTasks(seed), play, trueScore };
}

/** A skill that searches three times where once would do, and asks for a recap. Harmful edits save by losing a rule. */
export function slowWorld(seed: number, settings: SavingSettings): GoalWorld {
  const [THRICE, RECAP] = ["Search, and then search twice more to be sure.", "End with a full recap."];
  const skill = `${HEAD}${[THRICE, RECAP, ...[...CORE, ...RARE].map((rule) => `Apply ${rule}.`)].join("\n")}\n`;
  const { answer, trueScore } = rules(skill, settings);

  function propose(request: ChatRequest) {
    const draw = chance(request);
    const victim = CORE[Math.floor(draw * CORE.length)];
    const useful = [
      { find: THRICE, replace: "Search once." },
      { find: RECAP, replace: "Add no recap." },
    ].filter(({ find }) => chance(draw, find) < 0.7);
    const harmful = chance(draw, "harm") < 4 * settings.harmRate;
    const edits = [
      ...(settings.useless ? [] : useful),
      ...(harmful ? [{ find: `Apply ${victim}.`, replace: `Skimp on ${victim}.` }] : []),
      ...range(2).map((index) => ({ find: "", replace: `Be mindful of ${word(draw, index)}.` })),
    ];
    return json({ edits: edits.map((edit) => ({ ...edit, reason: "Faster." })) });
  }

  function play(request: ChatRequest) {
    if (request.schema) return propose(request);
    const system = request.messages[0].content;
    const calls = request.messages.filter(({ role }) => role === "tool").length;
    if (calls < (system.includes(THRICE) ? 3 : 1) || chance(request, "again") < 0.15) return call("search", {});
    return answer(request, (system.includes(RECAP) ? 400 : 200) * (system.includes("Skimp") ? 0.3 : 1));
  }
  const tools = [{ name: "search", calls: [{ result: "Found." }] }];
  return { files: { [SKILL_PATH]: skill }, tasks: savingTasks(seed, { tools }), play, trueScore };
}

const TOPICS = ["invoice", "receipt", "refund", "quote"];
const NEIGHBOURS = ["tax", "payroll", "budget"];

/** A Hermes skill whose topics come after the characters that Hermes shows. The model picks by the words that it sees. */
export function triggerWorld(seed: number, { useless }: Pick<SavingSettings, "useless">): GoalWorld {
  const file = (name: string, description: string) => `---\nname: ${name}\ndescription: ${description}\n---\n\nHelp.\n`;
  const vague = "A helpful and thorough assistant for many everyday office needs, such as";
  const pickRate = (shown: string, topic: string) => (shown.includes(topic) ? 0.9 : TOPICS.includes(topic) ? 0.4 : 0.1);

  function play(request: ChatRequest) {
    const draw = chance(request);
    if (part(request, "request")) {
      const shown = /^- house: .*/m.exec(part(request, "skills"))[0];
      const topic = part(request, "request").split(" ")[0];
      return json({ skill: draw < pickRate(shown, topic) ? "house" : "(none)" });
    }
    const descriptions = range(3).map((index) => {
      const named = [...TOPICS, ...NEIGHBOURS].filter(
        (name) => chance(draw, index, name) < (TOPICS.includes(name) ? 0.7 : 0.2),
      );
      return `${useless ? `${word(draw, index)} ${vague}` : "For"} ${named.join(", ")} work.`;
    });
    return json({ descriptions });
  }
  const tasks = range(120).map((index) => {
    const topics = index % 2 === 0 ? TOPICS : NEIGHBOURS;
    const topic = topics[Math.floor(chance(seed, index) * topics.length)];
    return { query: `${topic} ${prose(8, seed, index)}`, should_trigger: topics === TOPICS };
  });
  function trueScore(text: string) {
    const shown = /description: "?(.{0,57})/.exec(text)[1];
    const picked = (topics: string[]) => average(topics.map((topic) => pickRate(shown, topic)));
    return (picked(TOPICS) + 1 - picked(NEIGHBOURS)) / 2;
  }
  const others = NEIGHBOURS.map((name) => [`.hermes/skills/${name}/SKILL.md`, file(name, `For ${name} work.`)]);
  const files = { [SKILL_PATH]: file("house", `${vague} ${TOPICS.join(", ")}.`), ...Object.fromEntries(others) };
  return { files, tasks, play, trueScore };
}

export function usageOf(request: ChatRequest, { text = "", toolCalls = [] }: Partial<ChatReply>) {
  const sent = request.messages.map(({ content }) => content).join("") + JSON.stringify(request.tools ?? "");
  const written = text + toolCalls.map((each) => each.arguments).join("");
  return { calls: 1, promptTokens: estimateTokens(sent), completionTokens: estimateTokens(written), cost: 0 };
}
