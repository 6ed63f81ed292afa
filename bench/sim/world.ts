import { createHash } from "node:crypto";

/**
 * A simulated skill whose true score is known. It should follow some conventions (K1, K2, ...), each task needs a few,
 * and the lines of the skill's text set the chance that an answer follows each.
 */
export interface WorldSettings {
  conventions: number;
  /** How many the skill states to begin with. */
  known: number;
  perTask: number;
  /** The chance of following a convention that the skill lacks, and one that it states. */
  lacking: number;
  stated: number;
  /** The chance that a proposed line is a fix, and that it harms another convention. The rest are useless. */
  fixRate: number;
  harmRate: number;
  /** The chance that the judge tosses a coin instead of grading. */
  judgeNoise: number;
  /** The chance that an edit claims the wrong criterion. */
  misaimed: number;
  /** Each task has one criterion of its own, met only when all its conventions are followed. */
  passFail: boolean;
  /** How many conventions the skill forbids, so that a line must go before any other can help. */
  forbidden: number;
  /** Every second convention can only be followed once the one before it is stated. */
  chained: boolean;
  /** Characters of text that have no effect. */
  padding: number;
}

export const PLAIN: WorldSettings = {
  conventions: 12,
  known: 3,
  perTask: 4,
  lacking: 0.1,
  stated: 0.95,
  fixRate: 0.5,
  harmRate: 0.15,
  judgeNoise: 0,
  misaimed: 0,
  passFail: false,
  forbidden: 0,
  chained: false,
  padding: 0,
};

/** A number in [0, 1) that depends only on its arguments. */
export function chance(...parts: unknown[]): number {
  return createHash("md5").update(JSON.stringify(parts)).digest().readUInt32BE() / 2 ** 32;
}

export const word = (...parts: unknown[]): string =>
  [
    ...chance(...parts)
      .toFixed(7)
      .slice(2),
  ]
    .map((digit) => "bdaeikmorsut"[Number(digit)])
    .join("");

export const conventionsIn = (text: string): string[] => [...new Set(text.match(/\bK\d+\b/g) ?? [])];

const fixLine = (convention: string, note: string) => `- Always apply ${convention}, as note ${note} explains.`;
const forbidLine = (convention: string) => `- Never apply ${convention} in this team.`;

export class World {
  readonly settings: WorldSettings;
  readonly seed: number;
  readonly conventions: string[];

  constructor(settings: Partial<WorldSettings> = {}, seed = 0) {
    this.settings = { ...PLAIN, ...settings };
    this.seed = seed;
    this.conventions = Array.from({ length: this.settings.conventions }, (_, index) => `K${index + 1}`);
  }

  skill(name = "house-style"): string {
    const { known, forbidden, padding } = this.settings;
    const filler = Array.from(
      { length: Math.ceil(padding / 64) },
      (_, line) => `Background item ${line} concerns ${word(line)} and ${word(line, 1)} and is settled.`,
    );
    return [
      `---\nname: ${name}\ndescription: Writes documents in the house style.\n---\n\n# House style\n\nWrite the document that the user asks for, keeping to these rules.\n`,
      ...(padding ? [...filler, ""] : []),
      ...this.conventions.slice(0, known).map((convention) => fixLine(convention, "one")),
      ...this.conventions.slice(known, known + forbidden).map(forbidLine),
      "",
    ].join("\n");
  }

  /** Dataset lines. With `checks`, code grades them; otherwise the judge does. */
  tasks(count: number, { checks = false } = {}) {
    return Array.from({ length: count }, (_, index) => {
      const needed = this.conventions
        .toSorted((a, b) => chance(this.seed, index, a) - chance(this.seed, index, b))
        .slice(0, this.settings.perTask);
      const subject = Array.from({ length: 8 }, (_, at) => word(this.seed, index, at)).join(" ");
      const task = { id: `t${index}`, task_input: `Write about ${subject}. It involves ${needed.join(", ")}.` };
      if (this.settings.passFail) return { ...task, expected_behavior: `The answer follows ${needed.join(", ")}` };
      const criteria = needed.map((id) => ({
        id,
        text: `The answer follows ${id}`,
        ...(checks && { check: { op: "contains", arg: `[${id}]` } }),
      }));
      return { ...task, criteria };
    });
  }

  /** The chance that an answer written with this text follows a convention. */
  rate(text: string, convention: string): number {
    const { lacking, stated, chained } = this.settings;
    const states = (name: string) => text.includes(`Always apply ${name},`);
    const index = this.conventions.indexOf(convention);
    const blocked = text.includes(forbidLine(convention)) || (chained && index % 2 === 1 && !states(`K${index}`));
    const harmed = text.includes(`at the cost of ${convention},`);
    return (states(convention) && !blocked ? stated : lacking) * (harmed ? 0.4 : 1);
  }

  /** The expected score over all possible tasks; for pass-or-fail tasks, over a large sample of them. */
  trueScore(text: string): number {
    const rates = new Map(this.conventions.map((convention) => [convention, this.rate(text, convention)]));
    const scores = this.settings.passFail
      ? new World(this.settings, -1)
          .tasks(300)
          .map((task) => conventionsIn(task.task_input).reduce((all, name) => all * (rates.get(name) ?? 0), 1))
      : [...rates.values()];
    return scores.reduce((total, score) => total + score, 0) / scores.length;
  }

  /** The share of the possible gain that this text has. */
  headroomShare(text: string): number {
    const start = this.trueScore(this.skill());
    const best = this.trueScore(this.conventions.map((convention) => fixLine(convention, "one")).join("\n"));
    return (this.trueScore(text) - start) / (best - start);
  }

  /** Added lines that could go, one after another, with no loss. */
  idleLines(text: string): number {
    const original = new Set(this.skill().split("\n"));
    let lines = text.split("\n");
    let idle = 0;
    for (const line of lines.filter((each) => each.trim() && !original.has(each))) {
      const rest = lines.toSpliced(lines.indexOf(line), 1);
      if (this.trueScore(rest.join("\n")) < this.trueScore(lines.join("\n")) - 1e-9) continue;
      lines = rest;
      idle++;
    }
    return idle;
  }

  /** `draw` makes equal requests give different answers. A request that names no convention involves them all. */
  answer(text: string, request: string, draw: unknown): string {
    const named = conventionsIn(request);
    const followed = (named.length > 0 ? named : this.conventions).filter(
      (name) => chance(this.seed, draw, name) < this.rate(text, name),
    );
    return `Here is the document. Followed: ${followed.map((name) => `[${name}]`).join(" ") || "nothing"}`;
  }

  grade(answer: string, criterion: string, draw: unknown): { met: boolean; reason: string } {
    const needed = conventionsIn(criterion);
    const missing = needed.filter((name) => !answer.includes(`[${name}]`));
    const met =
      chance(this.seed, draw, "noise") < this.settings.judgeNoise
        ? chance(this.seed, draw, "coin") < 0.5
        : missing.length === 0;
    return {
      met,
      reason: met ? "It does." : `It does not follow ${(missing.length > 0 ? missing : needed).join(", ")}.`,
    };
  }

  /** One attempt at fixing a convention. */
  propose(text: string, convention: string, draw: unknown): { find: string; replace: string } {
    const roll = chance(this.seed, draw, convention);
    const note = word(this.seed, draw, convention, "note");
    const { fixRate, harmRate } = this.settings;
    if (roll < fixRate)
      return {
        find: text.includes(forbidLine(convention)) ? forbidLine(convention) : "",
        replace: fixLine(convention, note),
      };
    if (roll >= fixRate + harmRate)
      return { find: "", replace: `- Keep ${convention} in mind, as note ${note} explains.` };
    const others = this.conventions.filter((name) => name !== convention);
    const victim = others[Math.floor(chance(this.seed, draw, convention, "victim") * others.length)];
    return { find: "", replace: `- Stress ${convention} at the cost of ${victim}, as note ${note} explains.` };
  }
}
