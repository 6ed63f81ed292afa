import { existsSync, readdirSync } from "node:fs";
import { chmod } from "node:fs/promises";
import { UsageError } from "../../core/errors.ts";
import { makePrivateFolder } from "../../core/storage.ts";
import type { Splits } from "../../core/task.ts";
import type { Skill } from "../../skills/skill.ts";
import { type Amendment, amendDataset, checkAmendable, type Ledger, readLedger, saveLedger } from "../amend.ts";
import type { Dataset, Pinned } from "../dataset.ts";
import { type Refresh, readBack, retiringNotices, wornTasks } from "../refresh.ts";
import { mapSplits, splitSizes, tasksIn } from "../splits.ts";
import { saveDataset } from "../store.ts";
import { usesTools } from "../synthetic-size.ts";
import type { PendingTasks, TaskPlan } from "../task-plan.ts";
import type { Mining } from "./build.ts";
import { builtNotice, fewNotices, foundNotices, nothingRelevant, privacyNotice, unseenNotice } from "./notices.ts";
import { surveySessions, type Where } from "./survey.ts";
import { minedWorkload } from "./workload.ts";

export interface MinedOptions {
  path: string;
  saved: Dataset | undefined;
  stores: Where;
  /** How many tasks a new dataset gets. */
  size: number;
  seed: number;
  goal: string | undefined;
  pinned: Pinned;
  refresh: Refresh;
  /** The provider that would be sent the text; undefined when every model runs on this machine. */
  recipient: string | undefined;
}

const OUR_FILES = /^(?:\.gitignore|\.DS_Store|\.(?:written|skill)\.json|(?:train|val|holdout)\.jsonl)$/;

/** The folder is closed to other users and to git, which must not happen to one that holds anything else. */
async function refuseSharedFolder(path: string): Promise<void> {
  const names = existsSync(path) ? readdirSync(path) : [];
  if (names.every((name) => OUR_FILES.test(name)) || (await readLedger(path))) return;
  throw new UsageError(`Mined tasks are private, so they need a folder of their own, and ${path} holds other files.`, {
    hint: "Pass a new folder as --dataset-path, or leave that flag out.",
  });
}

async function save(path: string, amendment: Amendment & { ledger: Ledger }, isNew: boolean): Promise<void> {
  await makePrivateFolder(path);
  await chmod(path, 0o700);
  if (!isNew) return amendDataset(path, amendment);
  await saveLedger(path, amendment.ledger);
  await saveDataset(path, amendment.added, { private: true });
}

function pending(mining: Mining, { path, saved, recipient }: MinedOptions): PendingTasks {
  const { skill, survey, worn, ledger, pinned } = mining;
  const tasks = [...tasksIn(mining.saved), ...survey.exchanges.map(({ task }) => task)];
  const replies = survey.exchanges.flatMap(({ complaints, followUp }) => complaints.concat(followUp ?? []));
  const sizes = splitSizes(ledger.size);
  return {
    path,
    sizes: mapSplits((name) => Math.max(sizes[name], mining.saved[name].length)),
    usesTools: usesTools(skill) || tasks.some(({ tools }) => tools),
    workload: minedWorkload(skill, survey.exchanges, ledger.size - tasksIn(mining.saved).length + worn.length),
    notices: [
      ...(survey.exchanges.length > 0 ? foundNotices(survey) : []),
      ...fewNotices(tasks.filter(({ source }) => source === "sessiondb").length),
      ...(saved ? retiringNotices(worn.length, saved) : []),
      privacyNotice(
        tasks,
        replies.map(({ text }) => text),
        recipient,
      ),
    ],
    async build(writer, emit) {
      const amendment = await (await import("./build.ts")).mineTasks(mining, writer, emit);
      await save(path, amendment, !saved);
      emit({ type: "notice", message: builtNotice(amendment.added) });
      return readBack(path, pinned);
    },
  };
}

/** Plans a dataset from the user's conversations, or the saved one's refresh. This is free, and sends nothing. */
export async function planMined(skill: Skill, options: MinedOptions): Promise<TaskPlan> {
  const { path, saved, stores, seed, goal, pinned, refresh, recipient } = options;
  const splits: Splits = saved?.splits ?? mapSplits(() => []);
  const tasks = tasksIn(splits);
  const ledger = (saved && (await readLedger(path))) ?? { size: tasks.length || options.size, seen: [] };
  const survey = await surveySessions(skill, stores, { seen: new Set(ledger.seen), tasks }, ledger.size);
  const worn = saved ? wornTasks(saved, pinned) : [];
  const hasNews = survey.exchanges.length > 0;
  if (!saved && !hasNews) throw nothingRelevant(skill, survey);

  const isShort = refresh === "always" && tasks.length < ledger.size;
  if (saved && !(refresh && (hasNews || worn.length > 0 || isShort))) {
    const notices = [
      ...saved.notices,
      ...fewNotices(tasks.filter(({ source }) => source === "sessiondb").length),
      ...(hasNews ? [unseenNotice(survey)] : []),
      privacyNotice(tasks, [], recipient),
    ];
    return { ...saved, notices };
  }
  await refuseSharedFolder(path);
  if (saved) await checkAmendable(path, splits);
  return pending({ skill, survey, saved: splits, worn, ledger, seed, goal, pinned }, options);
}
