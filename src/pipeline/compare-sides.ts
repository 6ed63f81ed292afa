import { existsSync } from "node:fs";
import { dirname, join, parse } from "node:path";
import { UsageError } from "../core/errors.ts";
import { modelIds } from "../models/settings.ts";
import { readableFiles } from "../scoring/readable-files.ts";
import { refuseCredentials } from "../skills/constraints.ts";
import { folderOf, ownFiles } from "../skills/files.ts";
import { findSkill } from "../skills/find.ts";
import { expandPath } from "../skills/paths.ts";
import type { Skill, SkillFiles } from "../skills/skill.ts";
import type { CompareOptions } from "./options.ts";
import type { Plan, Side, Sides } from "./plan.ts";
import { withoutTestData } from "./skill-folder.ts";

const NO_SKILL = "none";

/** A's other files, and those of B that differ from them. One that only A has is empty in B. */
export type Differences = Record<keyof Sides, SkillFiles>;

async function load(name: string, options: CompareOptions): Promise<Skill | null> {
  if (name === NO_SKILL) return null;
  return findSkill(name, options).catch((error: unknown) => {
    const isPath = /\.md$|^[./~]/i.test(name) || (dirname(name) !== "." && existsSync(dirname(name)));
    if (!isPath || existsSync(expandPath(name))) throw error;
    throw new UsageError(`${name} does not exist.`, {
      hint: `Check the path. If the skill is new, pass "${NO_SKILL}" for the side that lacks it.`,
    });
  });
}

/** A run folder keeps the other files that go with `evolved.md` in `files/evolved/`. */
function savedFolderOf(file: Skill): Skill {
  const { dir, name } = parse(file.path);
  return { ...file, path: join(dir, "files", name, "SKILL.md") };
}

/** The two sides, and the skill whose tasks they are tested on. */
export async function loadSides(options: CompareOptions): Promise<{ skill: Skill; sides: Sides }> {
  const { a, b = a, versusModel } = options;
  const [first, second] = [await load(a, options), await load(b, options)];
  const skill = [first, second].find((each) => each && folderOf(each)) ?? first ?? second;
  const rival = versusModel && modelIds({ ...options, evalModel: versusModel }).eval;
  const model = rival && rival !== modelIds(options).eval ? rival : undefined;
  if (!skill || (first?.path === second?.path && !model)) {
    throw new UsageError(skill ? "The two sides are the same." : "Neither side is a skill.", {
      hint: 'Name a skill and another version of it, a skill and "none", or a skill and a --versus-model other than the eval model.',
    });
  }
  if (versusModel && options.runner) {
    throw new UsageError("Your runner answers for both sides, so versusModel would have no effect.", {
      hint: "Leave out one of the two.",
    });
  }
  const side = async (label: string, given: Skill | null): Promise<Side> => {
    if (!given) return { label, home: skill, text: null };
    refuseCredentials(given);
    if (folderOf(given)) return { label, home: given, text: given.text };
    // A lone file is another text for the other side's folder.
    const saved = savedFolderOf(given);
    const files = await ownFiles(saved);
    return { label, home: folderOf(skill) || Object.keys(files).length === 0 ? skill : saved, text: given.text, files };
  };
  return { skill, sides: { a: await side(a, first), b: { ...(await side(b, second)), model } } };
}

export async function differencesIn(plan: Plan, sides: Sides): Promise<Differences> {
  if (sides.a.text === null || sides.b.text === null) return { a: {}, b: {} };
  const read = ({ home, files }: Side): Promise<SkillFiles> =>
    readableFiles(withoutTestData({ ...plan, skill: home }), files);
  const [a, b] = [await read(sides.a), await read(sides.b)];
  const differing = Object.keys({ ...a, ...b }).filter((path) => a[path] !== b[path]);
  return { a, b: Object.fromEntries(differing.map((path) => [path, b[path] ?? ""])) };
}
