import { existsSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { homedir } from "node:os";
import { basename, dirname, join } from "node:path";
import { CallFailed, messageOf } from "../../core/errors.ts";
import type { Task } from "../../core/task.ts";
import { folderName } from "../../core/workspace.ts";
import { isInside } from "../../skills/paths.ts";
import type { Skill, SkillFiles } from "../../skills/skill.ts";
import { copyFolder, placeFile, placeFiles } from "../temporary-copy.ts";
import type { Agent, Stage } from "./presets.ts";

const INHERITED = /^(PATH|PATHEXT|SYSTEMROOT|COMSPEC|LANG|LC_\w+|TZ|USER|LOGNAME)$/i;

/** Version managers and `pip --user` find programs through the home folder, so they are told where the real one is. */
const INSTALL_FOLDERS = {
  ASDF_DATA_DIR: ".asdf",
  MISE_CONFIG_DIR: ".config/mise",
  MISE_DATA_DIR: ".local/share/mise",
  PYENV_ROOT: ".pyenv",
  PYTHONUSERBASE: ".local",
  VOLTA_HOME: ".volta",
};

/** The least that a program needs to start: no key, and no path to the user's agent folders. */
export function minimalEnvironment(home: string): NodeJS.ProcessEnv {
  const inherited = Object.entries(process.env).filter(([name]) => INHERITED.test(name));
  const installs = Object.entries(INSTALL_FOLDERS)
    .map(([name, folder]) => [name, process.env[name] ?? join(homedir(), folder)] as const)
    .filter(([, folder]) => existsSync(folder));
  return {
    ...Object.fromEntries([...inherited, ...installs]),
    HOME: home,
    USERPROFILE: home,
    GIT_CEILING_DIRECTORIES: home,
    NO_COLOR: "1",
    PYTHONUTF8: "1",
  };
}

/** Writes the task's files under `work`, wherever their names point. Dot folders configure agents, so they lose the dot. */
export async function placeTaskFiles(task: Task, work: string): Promise<void> {
  await mkdir(work, { recursive: true });
  for (const [name, text] of Object.entries(task.files ?? {})) {
    const parts = name.split(/[\\/:]+/).map((part) => part.replace(/^\.+/, ""));
    await placeFile(join(work, ...parts), text).catch((cause: unknown) => {
      throw new CallFailed("unreadable", `Task ${task.id} has a file that cannot be written: ${messageOf(cause)}`);
    });
  }
}

/** Puts the candidate where the agent will find it, beside the skill's other files. `evals/` holds the answers. */
export async function placeSkill(
  skill: Skill,
  text: string,
  files: SkillFiles,
  agent: Agent,
  home: string,
): Promise<Stage["skill"]> {
  const folder = join(home, agent.skillFolder(folderName(skill.name)));
  const path = skill.kind === "file" ? join(home, agent.promptFile) : join(folder, "SKILL.md");
  if (skill.kind === "skill") {
    const isWithheld = (file: string): boolean =>
      /^(\.|evals$)/i.test(basename(file)) || (skill.withheld ?? []).some((other) => isInside(other, file));
    const copies = await copyFolder(dirname(skill.path), folder, isWithheld);
    // A skill's file may have another name, and the baseline must not stay readable under it.
    await placeFile(copies.get(skill.path) ?? path, text);
    await placeFiles(folder, files);
  }
  await placeFile(path, text);
  return { kind: skill.kind, folderName: basename(folder), path };
}
