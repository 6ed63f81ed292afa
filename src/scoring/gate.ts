import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { mkdir, rm } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { UsageError } from "../core/errors.ts";
import { type Command, environmentWithoutSecrets, runProcess } from "../core/process.ts";
import { redact } from "../core/secrets.ts";
import { isInside } from "../skills/paths.ts";
import type { Skill, SkillFiles } from "../skills/skill.ts";
import { outputTail } from "./program-output.ts";
import { withStartPaths } from "./start-paths.ts";
import { copyFolder, inTemporaryFolder, placeFile, placeFiles } from "./temporary-copy.ts";

const DEFAULT_TIMEOUT_SECONDS = 1800;
const MAX_OUTPUT_CHARACTERS = 4000;
const PYTEST_ARGUMENTS = ["-m", "pytest", "-q", "-x", "--tb=short"];
const VENV_PYTHON = process.platform === "win32" ? "Scripts/python.exe" : "bin/python";

export interface GateSettings {
  gateCommand?: string;
  runTests?: boolean;
  hermesRepo?: string;
  /** For each check. */
  gateTimeoutSeconds?: number;
  signal?: AbortSignal;
}

export interface GateResult {
  passed: boolean;
  command: string;
  output: string;
}

interface Gate {
  label: string;
  command: Command;
  /** Makes the copy that the check runs in, under `folder`, and says where in it the candidate belongs. */
  prepare(folder: string): Promise<{ cwd: string; candidate: string; env?: NodeJS.ProcessEnv }>;
}

/** Refuses, before anything is paid, settings under which the gate could never pass. */
export function checkGateSettings(skill: Skill, settings: GateSettings): void {
  if (settings.gateCommand?.trim() === "") {
    throw new UsageError("--gate-command is empty.", { hint: "Give a command that exits with 0 for a good skill." });
  }
  if (!settings.runTests) return;
  const python = pythonFor(hermesRepoFor(skill, settings));
  const probe = spawnSync(python, ["-c", "import importlib.util as u; exit(u.find_spec('pytest') is None)"]);
  if (probe.status !== 0) {
    throw new UsageError(`--run-tests needs pytest, and ${python} ${probe.error ? "was not found" : "lacks it"}.`, {
      hint: "Install the repository's development dependencies in its .venv, or activate an environment that has them.",
    });
  }
}

/** Runs the user's own checks, each on a temporary copy that holds the candidate. */
export async function runGate(
  skill: Skill,
  candidateText: string,
  settings: GateSettings,
  files: SkillFiles = {},
): Promise<GateResult[]> {
  const gates = [
    ...(settings.gateCommand ? [commandGate(skill, settings.gateCommand)] : []),
    ...(settings.runTests ? [pytestGate(skill, hermesRepoFor(skill, settings))] : []),
  ];
  const results: GateResult[] = [];
  for (const gate of gates) results.push(await runOne(gate, skill, candidateText, files, settings));
  return results;
}

function runOne(
  gate: Gate,
  skill: Skill,
  candidateText: string,
  files: SkillFiles,
  settings: GateSettings,
): Promise<GateResult> {
  return inTemporaryFolder(async (folder) => {
    const { cwd, candidate, env } = await gate.prepare(folder);
    const baseline = join(folder, "baseline.md");
    await placeFile(candidate, candidateText);
    await placeFiles(dirname(candidate), files);
    await placeFile(baseline, skill.text);
    const { stdout, stderr, failure } = await runProcess(gate.command, {
      cwd,
      env: {
        ...environmentWithoutSecrets(),
        ...env,
        PWD: cwd,
        EVOLVE_SKILL_CANDIDATE: candidate,
        EVOLVE_SKILL_BASELINE: baseline,
      },
      timeoutSeconds: settings.gateTimeoutSeconds ?? DEFAULT_TIMEOUT_SECONDS,
      signal: settings.signal,
    });
    const parts = [stdout, stderr, failure ? `The command ${failure.message}.` : ""].map((part) => part.trim());
    const output = outputTail(parts.filter(Boolean).join("\n"), MAX_OUTPUT_CHARACTERS);
    return { passed: !failure, command: redact(gate.label), output };
  });
}

function commandGate(skill: Skill, command: string): Gate {
  const live = skill.kind === "skill" ? dirname(skill.path) : skill.path;
  const meansTheCopy = (word: string, realPath: string): boolean =>
    isInside(live, realPath) ||
    word === basename(skill.path) ||
    (!word.startsWith("..") && existsSync(join(live, word)));
  return {
    label: command,
    command: withStartPaths(command, meansTheCopy),
    async prepare(folder) {
      // The folder keeps its name, which validators compare with the skill's.
      const cwd = join(folder, "copy", basename(dirname(skill.path)));
      // A prompt file's folder is a whole project or home.
      if (skill.kind === "skill") await copyFolder(dirname(skill.path), cwd);
      return { cwd, candidate: join(cwd, basename(skill.path)) };
    },
  };
}

function pytestGate(skill: Skill, repo: string): Gate {
  return {
    label: `python ${PYTEST_ARGUMENTS.join(" ")}`,
    command: [pythonFor(repo), ...PYTEST_ARGUMENTS],
    async prepare(folder) {
      const cwd = join(folder, "copy", basename(repo));
      const copies = await copyFolder(repo, cwd, (path) => basename(path) === "node_modules");
      const candidate = copies.get(skill.path) ?? (await addSkill(skill, cwd, [...copies.values()]));
      const home = join(folder, "hermes-home");
      await mkdir(home);
      return { cwd, candidate, env: { HERMES_HOME: home, PYTHONDONTWRITEBYTECODE: "1" } };
    },
  };
}

/** Brings in a skill from outside the repository, in place of the repository's own of that name if it has one. */
async function addSkill(skill: Skill, repoCopy: string, copied: string[]): Promise<string> {
  if (skill.kind === "file") return join(repoCopy, basename(skill.path));
  const name = basename(dirname(skill.path));
  const twin = copied.find((path) => basename(path) === "SKILL.md" && basename(dirname(path)) === name);
  const folder = twin ? dirname(twin) : join(repoCopy, "skills", name);
  await rm(folder, { recursive: true, force: true });
  await copyFolder(dirname(skill.path), folder);
  return join(folder, basename(skill.path));
}

function hermesRepoFor(skill: Skill, settings: GateSettings): string {
  const named = settings.hermesRepo || process.env.HERMES_AGENT_REPO;
  const hint = `Name a checkout of hermes-agent with --hermes-repo, or check ${skill.name} with --gate-command instead.`;
  if (!named) throw new UsageError("--run-tests runs the Hermes repository's tests, and none is named.", { hint });
  const repo = resolve(named);
  if (!existsSync(join(repo, "tests"))) {
    const fault = existsSync(repo) ? "has no tests folder" : "does not exist";
    throw new UsageError(`--run-tests needs the Hermes repository, and ${repo} ${fault}.`, { hint });
  }
  return repo;
}

function pythonFor(repo: string): string {
  const own = [".venv", "venv"].map((venv) => join(repo, venv, VENV_PYTHON)).find((path) => existsSync(path));
  return own ?? (process.platform === "win32" ? "python" : "python3");
}
