import { existsSync } from "node:fs";
import { basename, join, relative } from "node:path";
import { UsageError } from "../core/errors.ts";
import { digest } from "../core/hash.ts";
import { listOf, readCached, stringOf } from "../core/json.ts";
import { isVersionOf, sampleOf } from "../core/phrases.ts";
import { writeWhole } from "../core/storage.ts";
import { folderName, type Workspace } from "../core/workspace.ts";
import type { JournalEvent } from "../memory/journal-events.ts";
import { expandPath, isInside, pathsIn, readHostFile, withSlashes, withTilde } from "../skills/paths.ts";
import type { Skill } from "../skills/skill.ts";
import { datasetFolder } from "./store.ts";
import type { TaskPlan } from "./task-plan.ts";

// Tasks are kept by name, and different skills can have one name: every repository has an AGENTS.md.

/** Beside saved tasks: the skill that they are for. */
const OWNER_FILE = ".skill.json";
const SUFFIX_LENGTH = 6;

interface Owner {
  path: string;
  sample: number[];
}

/** The name for a skill's tasks when its own name will not do. */
export const nameApart = ({ name, path }: Skill): string =>
  folderName(`${name.slice(0, 50)}-${digest(path).slice(0, SUFFIX_LENGTH)}`);

function ownerOf(folder: string, { root }: Workspace): Owner[] {
  const { path, sample } = readCached(join(folder, OWNER_FILE));
  return stringOf(path) ? [{ path: expandPath(stringOf(path), root), sample: listOf(sample).map(Number) }] : [];
}

const ownersIn = (folder: string, workspace: Workspace): Owner[] =>
  [folder, ...pathsIn(folder)].flatMap((each) => ownerOf(each, workspace));

const isOwner = ({ path, sample }: Owner, skill: Skill): boolean =>
  path === skill.path || isVersionOf(sample, skill.text);

/** Tasks that were saved with no owner are those of the first skill to have run on tasks of that name. */
function firstToRun(name: string, journal: JournalEvent[]): Owner[] {
  const runs = journal.filter((event) => event.type === "run");
  const first = runs.find(({ skill, source }) => source !== "golden" && folderName(skill) === name);
  return (first && readHostFile(first.path, (text) => [{ path: first.path, sample: sampleOf(text) }])) ?? [];
}

/**
 * Which folder of the workspace's datasets is this skill's. It is known by its path, and by its wording once it has
 * been moved or copied. The notice is for a skill that would start a folder apart.
 */
export function placeTasks(
  skill: Skill,
  workspace: Workspace,
  journal: JournalEvent[],
): { datasetName: string; notices: string[] } {
  const [plain, apart] = [folderName(skill.name), nameApart(skill)];
  const usual = join(workspace.datasets, plain);
  const named = ownersIn(usual, workspace);
  const first = named.length === 0 && existsSync(usual) ? firstToRun(plain, journal) : named;
  const others = pathsIn(workspace.datasets)
    .filter((folder) => basename(folder).slice(0, -SUFFIX_LENGTH) === apart.slice(0, -SUFFIX_LENGTH))
    .flatMap((folder) => ownersIn(folder, workspace).map((owner) => ({ ...owner, name: basename(folder) })));
  const owners = [...first.map((owner) => ({ ...owner, name: plain })), ...others];
  const own = owners.find(({ path }) => path === skill.path) ?? owners.find((owner) => isOwner(owner, skill));
  if (own || !first[0]) return { datasetName: own?.name ?? plain, notices: [] };
  const notice = `The tasks in ${usual} are for another skill, ${withTilde(first[0].path)}. To use them all the same, pass that folder as --dataset-path.`;
  return { datasetName: apart, notices: [notice] };
}

/** Notes the skill's present place and wording beside tasks in its own folder. A copy leaves that to the original. */
export function claimTasks(folder: string, skill: Skill, workspace: Workspace): void {
  if (!isInside(datasetFolder(workspace, skill, "synthetic"), folder)) return;
  if (ownerOf(folder, workspace).some(({ path }) => path !== skill.path && existsSync(path))) return;
  // The folder may be committed, and a path from the workspace holds in every checkout.
  const { root } = workspace;
  const path = isInside(root, skill.path) ? withSlashes(relative(root, skill.path)) : withTilde(skill.path);
  writeWhole(join(folder, OWNER_FILE), `${JSON.stringify({ path, sample: sampleOf(skill.text) } satisfies Owner)}\n`);
}

/** Tasks that have yet to be written are claimed once they are, unless a namesake's run has got there first. */
export function claimedWhenBuilt(tasks: TaskPlan, skill: Skill, workspace: Workspace): TaskPlan {
  const folder = datasetFolder(workspace, skill, "synthetic");
  if ("splits" in tasks || !isInside(folder, tasks.path)) return tasks;
  return {
    ...tasks,
    async build(writer, emit) {
      const owners = ownersIn(folder, workspace);
      if (owners.length > 0 && !owners.some((owner) => isOwner(owner, skill))) {
        throw new UsageError(`Another skill has just taken ${folder} for its tasks.`, {
          hint: "Run the command again, and this one gets a folder of its own.",
        });
      }
      const dataset = await tasks.build(writer, emit);
      claimTasks(tasks.path, skill, workspace);
      return dataset;
    },
  };
}
