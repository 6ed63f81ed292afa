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
  /** The proposer can tell by reading which line harms a convention, so a fix removes it. Otherwise only tests can. */
  traceable: boolean;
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
  /** How many pairs of rules undo each other, until one is worded to give way. */
  conflicts: number;
  /** How many rules are run together in one paragraph, where they are often missed until they are taken out of it. */
  tangled: number;
  /** Characters of text that have no effect. */
  padding: number;
}

const PLAIN: WorldSettings = {
  conventions: 12,
  known: 3,
  perTask: 4,
  lacking: 0.1,
  stated: 0.95,
  fixRate: 0.5,
  harmRate: 0.15,
  traceable: false,
  judgeNoise: 0,
  misaimed: 0,
  passFail: false,
  forbidden: 0,
  chained: false,
  conflicts: 0,
  tangled: 0,
  padding: 0,
};

/** What is left of a convention's rate under a harmful line or a clash, and its rate inside the tangled paragraph. */
const HARMED = 0.4;
const CLASHING = 0.5;
const TANGLED = 0.3;
const ANSWER_WORDS = 40;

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

export const fixLine = (convention: string, note: string) => `- Always apply ${convention}, as note ${note} explains.`;
export const forbidLine = (convention: string) => `- Never apply ${convention} in this team.`;
export const tangle = (convention: string) => ` mind ${convention} where it comes up;`;
export const states = (text: string, convention: string) => text.includes(`Always apply ${convention},`);

const VOCABULARY = Array.from({ length: 1000 }, (_, index) => word("vocabulary", index));

/** The mean, over every way to choose `size` of the values, of their product. */
function meanProduct(values: number[], size: number): number {
  const total = (each: number[]) => {
    const sums = [1, ...Array(size).fill(0)];
    for (const value of each) for (let taken = size; taken > 0; taken--) sums[taken] += sums[taken - 1] * value;
    return sums[size];
  };
  return total(values) / total(values.map(() => 1));
}

export class World {
  readonly settings: WorldSettings;
  readonly seed: number;
  readonly conventions: string[];
  #filler?: string[];

  constructor(settings: Partial<WorldSettings> = {}, seed = 0) {
    this.settings = { ...PLAIN, ...settings };
    this.seed = seed;
    this.conventions = Array.from({ length: this.settings.conventions }, (_, index) => `K${index + 1}`);
  }

  skill(name = "house-style"): string {
    const { known, forbidden, tangled, padding } = this.settings;
    const banned = this.conventions.slice(known, known + forbidden);
    const paragraph = `Among other things,${this.conventions
      .slice(known, known + tangled)
      .map(tangle)
      .join("")} and so on.`;
    this.#filler ??= Array.from(
      { length: Math.ceil(padding / 110) },
      (_, line) =>
        `Background item ${line} concerns ${word(line)} and ${word(line, 1)}, was talked over at length by all the team, and is settled.`,
    );
    return [
      `---\nname: ${name}\ndescription: Writes documents in the house style.\n---\n\n# House style\n\nWrite the document that the user asks for, keeping to these rules.\n`,
      ...(padding ? [...this.#filler, ""] : []),
      ...(tangled ? [paragraph, ""] : []),
      ...this.conventions.slice(0, known).map((convention) => fixLine(convention, "one")),
      // Every second one is stated too, so that the only cure is a deletion.
      ...banned.filter((_, index) => index % 2 === 1).map((convention) => fixLine(convention, "one")),
      ...banned.map(forbidLine),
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

  /** The convention whose rule clashes with this one's. */
  opponent(convention: string): string | undefined {
    const { conflicts } = this.settings;
    const index = this.conventions.indexOf(convention);
    return index < 2 * conflicts ? this.conventions[(index + conflicts) % (2 * conflicts)] : undefined;
  }

  /** Both rules of a conflicting pair are stated, and neither gives way. */
  clashes(text: string, convention: string): boolean {
    const opponent = this.opponent(convention);
    if (!opponent) return false;
    return [convention, opponent].every((name) => states(text, name) && !text.includes(`giving way to ${name},`));
  }

  /** The chance that an answer written with this text follows a convention. */
  rate(text: string, convention: string): number {
    const { lacking, stated, chained } = this.settings;
    const index = this.conventions.indexOf(convention);
    const blocked = text.includes(forbidLine(convention)) || (chained && index % 2 === 1 && !states(text, `K${index}`));
    const usual = states(text, convention) && !blocked ? stated : lacking;
    const harmed = text.includes(`at the cost of ${convention},`);
    return (
      (text.includes(tangle(convention)) ? TANGLED : usual) *
      (harmed ? HARMED : 1) *
      (this.clashes(text, convention) ? CLASHING : 1)
    );
  }

  /** The expected score over all possible tasks. */
  trueScore(text: string): number {
    const rates = this.conventions.map((convention) => this.rate(text, convention));
    return meanProduct(rates, this.settings.passFail ? this.settings.perTask : 1);
  }

  /** The share of the possible gain that this text has; where none is possible, its change in the true score. */
  headroomShare(text: string): number {
    const start = this.trueScore(this.skill());
    const best = this.settings.stated ** (this.settings.passFail ? this.settings.perTask : 1);
    return (this.trueScore(text) - start) / (best - start > 1e-9 ? best - start : 1);
  }

  /** Added rules that could go, one after another, with no loss. */
  idleLines(text: string): number {
    const original = new Set(this.skill().split("\n"));
    let lines = text.split("\n");
    let idle = 0;
    for (const line of lines.filter((each) => each.startsWith("- ") && !original.has(each))) {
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
    const [first, step] = ["first", "step"].map((part) =>
      Math.floor(chance(this.seed, draw, part) * VOCABULARY.length),
    );
    const prose = Array.from({ length: ANSWER_WORDS }, (_, at) => VOCABULARY[(first + at * step) % VOCABULARY.length]);
    return `Here is the document. Followed: ${followed.map((name) => `[${name}]`).join(" ") || "nothing"}\n${prose.join(" ")}.`;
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
      reason: met ? "It does." : `It does not follow ${(missing.length > 0 ? missing : needed).join(" or ")}.`,
    };
  }
}
