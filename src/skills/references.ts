import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import { unescape as percentDecoded } from "node:querystring";
import { linkTargets, outlineOf } from "./markdown.ts";
import { ancestors, gitRoot, isInside } from "./paths.ts";

/** The ways in which hosts and authors write "this skill's folder". */
export const FOLDER_VARIABLE: RegExp =
  /(?:\$?\{{0,2}(?:(?:CLAUDE|HERMES)_)?SKILL_DIR\}{0,2}|\$?\{{1,2}baseDir\}{1,2}|<skill[-_ ](?:dir|folder|root)>)"?\//;

const FILE_PATH = String.raw`[\p{L}\p{N}_./-]{1,200}\.[A-Za-z][A-Za-z0-9]{0,7}(?![\w/*<{$-]|\.\w)`;
const ANCHORED = new RegExp(`${FOLDER_VARIABLE.source}(${FILE_PATH})`, "gu");
const CONVENTIONAL = new RegExp(
  String.raw`(?<![\w./~$}>\\-])(?:\./)?((?:references?|scripts|templates|assets)/${FILE_PATH})`,
  "gu",
);
const SHELL = /^(?:bash|sh|shell|zsh|console|powershell)?$/;

const STAND_IN =
  /(?:^|[/_-])(?:foo|bar|baz|x+|my|your|example|sample|name|file|filename|topic|path|yyyy)[/._-]|[<>{}*$]|\.{3}/i;
/** Words before a path that make it an illustration, or something that the agent is to make. */
const NOT_EXPECTED =
  /\be\.g\.|\b(?:examples?:|for (?:example|instance)|such as|like\b|if there is)|(?:\b(?:creat|writ|sav|generat|stor|mov|produc)(?:e|es|ing)\b|\b(?:add|put|append|output|touch|mkdir|tee)s?\b|(?<![-=])>|\s-o\b|--out\w*)(?:(?!\b(?:run|read|see|use|using|with|from|per|via|follow\w*)\b|[:|—]).){0,80}$|例如|比如|[範范示]例[:：]|(?:建立|[創创新]建|新增|生成|[寫写][入到]|[儲保]存|存[到入]|[輸输]出到)[^，。：]{0,20}$/i;
/** A file that may be absent, or a command run in a project, on its tests. */
const OPTIONAL =
  /\stests\/|\bif (?:\S+ )?(?:exists?|present|available|missing)|\(optional\)|\b(?:is|be|are) (?:created|generated|written)|如果存在|若存在/i;
const ABOUT_A_PROJECT =
  /\brepo(?:sitory)?\b|\bcheckout\b|\bproject(?:'s| root| dir)|\bgit clone\b|^\s*cd |專案|项目|倉庫|仓库/im;

export interface Mention {
  path: string;
  /** The line it stands on. */
  line: string;
  /** A link or a folder variable, as opposed to a path that only looks like one of the skill's. */
  anchored: boolean;
  /** A command may be meant for the working folder, unless the skill has a folder of that name. */
  inCommand?: boolean;
}

/** A false alarm costs more than a miss, so any mention that makes a file an example or an output clears it. */
export function absentReferences(body: string, folder: string, mentioned: Mention[] = mentionsIn(body)): string[] {
  const mentions = mentioned.filter(({ path }) => !STAND_IN.test(path) && !existsSync(join(folder, path)));
  if (mentions.length === 0) return [];
  const excused = new Set(mentions.filter(isExcused).map(({ path }) => path));
  const top = gitRoot(folder);
  const projectFolders = top ? ancestors(folder).filter((parent) => isInside(top, parent)) : [];
  const aboutProject = ABOUT_A_PROJECT.test(body);

  const belongsElsewhere = ({ path, anchored, inCommand }: Mention): boolean => {
    if (anchored) return false;
    const [first = ""] = path.split("/");
    if (projectFolders.some((parent) => existsSync(join(parent, path)))) return true;
    return (aboutProject || inCommand === true) && first !== "references" && !existsSync(join(folder, first));
  };
  const missing = mentions.filter((mention) => !excused.has(mention.path) && !belongsElsewhere(mention));
  return [...new Set(missing.map(({ path }) => path))];
}

function isExcused({ path, line }: Mention): boolean {
  const before = line.slice(0, Math.max(0, line.indexOf(path))).slice(-200);
  return NOT_EXPECTED.test(before.replace(/^[\s>]+|<[\w -]+>/g, "")) || OPTIONAL.test(line);
}

export function mentionsIn(body: string): Mention[] {
  const { prose, codeBlocks } = outlineOf(body);
  const commands = codeBlocks.filter(({ language }) => SHELL.test(language)).map(({ text }) => text);
  const linesOf = (texts: string[]): string[] => texts.flatMap((text) => text.split("\n"));
  const matches = (line: string, pattern: RegExp, anchored: boolean): Mention[] =>
    [...line.matchAll(pattern)].map(([, path = ""]) => ({ path, line, anchored }));

  return [
    ...linesOf(prose).flatMap((line) => localLinks(line).map((path) => ({ path, line, anchored: true }))),
    ...linesOf([...prose, ...commands]).flatMap((line) => matches(line, ANCHORED, true)),
    ...linesOf(prose).flatMap((line) => matches(withoutLinks(line), CONVENTIONAL, false)),
    ...linesOf(commands)
      .flatMap((line) => matches(line, CONVENTIONAL, false))
      .map((mention) => ({ ...mention, inCommand: true })),
  ].filter(({ path }) => !path.startsWith("../"));
}

function localLinks(line: string): string[] {
  return linkTargets(line)
    .filter((target) => !/^(?:[a-z][\w+.-]*:|[/#~]|www\.)/i.test(target))
    .map((target) => posix.normalize(percentDecoded(target.replace(/[#?].*/, ""))))
    .filter((path) => /\.[a-z][a-z0-9]{0,7}$/i.test(path) && !/\.(?:com|org|net|io)$/.test(path));
}

/** A link's label may look like a path while its target is somewhere else. */
function withoutLinks(line: string): string {
  return line.replace(/\[[^[\]]*\]\([^()]*\)/g, "");
}
