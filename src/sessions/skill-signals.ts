import { type Fields, stringOf } from "../core/json.ts";

export interface SkillUse {
  skills: string[];
  /** The call does nothing but load the skills. If it fails, they were not used. */
  onlyLoads: boolean;
}

/** One way in which a tool call shows that a skill was used. */
export type SkillSignal = (tool: string, input: Fields) => SkillUse | undefined;

/** Without its category (`research/x`), its plugin (`plugin:x`) or a leading slash. */
export const bareSkillName = (name: string): string => (name.split(/[/\\:]/).findLast(Boolean) ?? "").trim();

export const comparableName = (name: string): string =>
  bareSkillName(name)
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[\s_]+/g, "-");

/** Hosts respell a name in commands and folders: `Daily News`, `daily_news` and `daily-news` are one skill. */
export const sameSkill = (a: string, b: string): boolean => comparableName(a) === comparableName(b);

function folderOfSkillFile(path: string): string | undefined {
  const [folder, file] = path.split(/[/\\]+/).slice(-2);
  return file === "SKILL.md" && folder && !/^\.+$|[*?${]/.test(folder) ? folder : undefined;
}

const loads = (name: string | undefined): SkillUse | undefined =>
  name ? { skills: [name], onlyLoads: true } : undefined;

export const skillViewCall: SkillSignal = (tool, input) =>
  tool === "skill_view" ? loads(stringOf(input.name)) : undefined;

export const skillToolCall: SkillSignal = (tool, input) =>
  tool === "Skill" || tool === "skill" ? loads(stringOf(input.skill)) : undefined;

export const skillFileRead: SkillSignal = (tool, input) =>
  /^(?:read|read_file|view)$/i.test(tool)
    ? loads(folderOfSkillFile(stringOf(input.path ?? input.file_path ?? input.filePath)))
    : undefined;

/** The command line of a shell call, given as text or as `["bash", "-lc", text]`. */
export function commandOf(input: Fields): string {
  const command = input.cmd ?? input.command;
  if (!Array.isArray(command)) return stringOf(command);
  const words = command.map(stringOf);
  return /^-(?:l?c|Command)$/.test(words.at(-2) ?? "") ? (words.at(-1) ?? "") : words.join(" ");
}

const READERS = /^(?:cat|sed|head|tail|nl|less|more|bat|awk|type|get-content|gc)$/i;
const INTERPRETERS = /^(?:python[\d.]*|py|bash|sh|zsh|node|deno|bun|ruby|perl|pwsh|powershell|uv|npx|tsx)$/;
const SKILL_SCRIPT = /(?:^|\/)skills\/(?:[^/]+\/){0,3}?([^/]+)\/scripts\//;

function useInCommand(command: string, folder: string): SkillUse {
  const words = (command.match(/"[^"]*"|'[^']*'|\S+/g) ?? []).map((word) => word.replace(/^["']|["']$/g, ""));
  const program = (words[0]?.split(/[/\\]/).at(-1) ?? "").replace(/\.exe$/i, "");
  const paths = words.map((word) => (/^(?:\.\/)?(?:SKILL\.md$|scripts\/)/.test(word) ? `${folder}/${word}` : word));
  const located = paths.map((path) => path.replaceAll("\\", "/").replaceAll("/./", "/"));
  if (READERS.test(program)) {
    const writes = words.some((word) => /^(?:>|-i|--in-place)/.test(word));
    const skills = writes ? [] : located.flatMap((path) => folderOfSkillFile(path) ?? []);
    return { skills, onlyLoads: skills.length > 0 };
  }
  const run = INTERPRETERS.test(program) ? located : located.slice(0, 1);
  return { skills: run.flatMap((path) => SKILL_SCRIPT.exec(path)?.[1] ?? []), onlyLoads: false };
}

/** A shell command that prints a SKILL.md, or runs a file in a skill's scripts folder. */
export const skillInShell: SkillSignal = (_tool, input) => {
  const line = commandOf(input);
  if (!/SKILL\.md|scripts[/\\]/.test(line)) return undefined;
  // What follows `<<` is a document being written, not commands.
  const commands = (line.split("<<", 1)[0] ?? "").split(/&&|\|\||[;|\n]/).filter((command) => command.trim());
  const uses = commands.map((command) => useInCommand(command, stringOf(input.workdir)));
  const skills = uses.flatMap((use) => use.skills);
  return skills.length > 0 ? { skills, onlyLoads: uses.every((use) => use.onlyLoads) } : undefined;
};
