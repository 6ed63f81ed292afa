import { chance, fixLine, forbidLine, states, tangle, type World, word } from "./world.ts";

/** All that the proposer knows, whoever asks: what it read in the prompt. */
export interface Reading {
  skill: string;
  /** The conventions that the prompt shows failing. */
  missed: string[];
  /** How many characters the prompt lets it add. */
  room?: number;
}

/** A replacement in the skill; an empty `find` adds to the end. */
export interface Change {
  find: string;
  replace: string;
  conventions: string[];
}

const lineWith = (text: string, phrase: string) =>
  text.includes(phrase) ? text.split("\n").find((line) => line.includes(phrase)) : undefined;

/** A successful attempt cures what it can see: a line in the way, a clash, or the lack of a rule. */
function cure(world: World, skill: string, convention: string, note: string, draw: unknown) {
  const harmful = world.settings.traceable ? lineWith(skill, `at the cost of ${convention},`) : undefined;
  const obstacle = lineWith(skill, forbidLine(convention)) ?? harmful;
  if (obstacle) return { find: obstacle, replace: states(skill, convention) ? "" : fixLine(convention, note) };
  const opponent = world.opponent(convention);
  const yielding = `- Always apply ${convention}, giving way to ${opponent}, as note ${note} explains.`;
  if (world.clashes(skill, convention))
    return { find: lineWith(skill, `Always apply ${convention},`), replace: yielding };
  const foresees = opponent && chance(world.seed, draw, convention, "foresight") < 0.5;
  return { find: "", replace: foresees ? yielding : fixLine(convention, note) };
}

/** One attempt at one convention. Every line that any optimizer gets is rolled here, at the same odds. */
export function attempt(world: World, skill: string, convention: string, draw: unknown) {
  const roll = chance(world.seed, draw, convention);
  const note = word(world.seed, draw, convention, "note");
  const { fixRate, harmRate } = world.settings;
  if (roll < fixRate) return { ...cure(world, skill, convention, note, draw), cured: true };
  const others = world.conventions.filter((name) => name !== convention);
  const victim = others[Math.floor(chance(world.seed, draw, convention, "victim") * others.length)];
  const replace =
    roll < fixRate + harmRate
      ? `- Stress ${convention} at the cost of ${victim}, as note ${note} explains.`
      : `- Keep ${convention} in mind, as note ${note} explains.`;
  return { find: "", replace, cured: false };
}

/** Rules that share a paragraph can only be changed together, so their good and bad lines arrive as one change. */
function untangle(skill: string, attempts: (Change & { cured: boolean })[]): Change[] {
  if (attempts.length === 0) return [];
  const conventions = attempts.flatMap((each) => each.conventions);
  const find = lineWith(skill, tangle(conventions[0]));
  const rest = attempts
    .filter(({ cured }) => cured)
    .reduce((paragraph, each) => paragraph.replace(tangle(each.conventions[0]), ""), find);
  return [{ find, replace: [rest, ...attempts.map(({ replace }) => replace)].join("\n"), conventions }];
}

/** Past the room that the prompt gives, a new line is paid for by shortening one of the background lines. */
function withinRoom(changes: Change[], { skill, room = Number.POSITIVE_INFINITY }: Reading): Change[] {
  const wordy = skill.match(/^Background item \d+ concerns .*$/gm) ?? [];
  let left = room;
  return changes.map((change) => {
    left -= change.replace.length + 1 - change.find.length;
    const find = left < 0 && !change.find && wordy.pop();
    if (!find) return change;
    return { ...change, find, replace: `${find.split(" concerns")[0]} is settled.\n${change.replace}` };
  });
}

/** One attempt for each convention that the prompt shows failing. */
export function revise(world: World, reading: Reading, draw: unknown): Change[] {
  const { skill, missed } = reading;
  const attempts = missed.map((convention, index) => ({
    ...attempt(world, skill, convention, [draw, index]),
    conventions: [convention],
  }));
  const tangled = attempts.filter(({ conventions }) => skill.includes(tangle(conventions[0])));
  const apart = attempts.filter((each) => !tangled.includes(each));
  return withinRoom([...untangle(skill, tangled), ...apart], reading);
}

/** What is left of a change for an optimizer that can only add rules. */
export const rulesIn = ({ replace }: Change): string[] => replace.match(/(?<=^- ).*/gm) ?? [];

/** The same attempts, written out as a whole new skill. */
export function rewritten(world: World, reading: Reading, draw: unknown): string {
  const apply = (text: string, { find, replace }: Change) =>
    find ? text.replace(find, replace) : `${text.trimEnd()}\n${replace}\n`;
  return revise(world, reading, draw).reduce(apply, reading.skill);
}
