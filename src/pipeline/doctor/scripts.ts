import { availableParallelism, tmpdir } from "node:os";
import { dirname, join } from "node:path";
import pLimit from "p-limit";
import { excerpt } from "../../core/excerpt.ts";
import { listOf, parseJson, stringOf } from "../../core/json.ts";
import { runProcess } from "../../core/process.ts";
import { redact } from "../../core/secrets.ts";
import { shellWord } from "../../core/shell.ts";
import { counted } from "../../reports/format.ts";
import { isScript } from "../../skills/editable.ts";
import { ownFiles } from "../../skills/files.ts";
import { makePatch } from "../../skills/patch.ts";
import type { Skill } from "../../skills/skill.ts";
import type { Checkup, Problem } from "./checkup.ts";

const PYTHON = process.platform === "win32" ? "python" : "python3";
/** Python starts slowly, so one process parses every file. */
const PARSE_ALL = `import ast, json, sys
def fault(path):
    try:
        ast.parse(open(path, "rb").read(), path)
        return ""
    except (SyntaxError, ValueError) as error:
        return str(error)
print(json.dumps([fault(path) for path in json.loads(sys.stdin.buffer.read())]))`;

interface Script {
  skill: Skill;
  name: string;
  path: string;
  text: string;
}

/** Parses scripts without running them. Gives each one's fault or "", or nothing when the parser is not installed. */
type Parser = (scripts: Script[], signal?: AbortSignal) => Promise<string[] | undefined>;

// With a bare environment, so that no start-up hook of an interpreter runs either.
const bare = (signal?: AbortSignal): Parameters<typeof runProcess>[1] => {
  const { PATH, SYSTEMROOT } = process.env;
  return { cwd: tmpdir(), env: { PATH, SYSTEMROOT }, timeoutSeconds: 120, signal };
};

const oneByOne =
  (program: string, flag: string): Parser =>
  async (scripts, signal) => {
    const results = await pLimit(availableParallelism()).map(scripts, ({ path }) =>
      runProcess([program, flag, path], bare(signal)),
    );
    if (results.some(({ failure }) => failure?.kind === "missing")) return undefined;
    return results.map(({ failure, stderr }) =>
      failure ? (/^.*(?:error|unexpected).*$/im.exec(stderr)?.[0] ?? failure.message) : "",
    );
  };

const allAtOnce: Parser = async (scripts, signal) => {
  const input = JSON.stringify(scripts.map(({ path }) => path));
  const { failure, stdout } = await runProcess([PYTHON, "-I", "-c", PARSE_ALL], { ...bare(signal), input });
  return failure ? undefined : listOf(parseJson(stdout)).map(stringOf);
};

const LANGUAGES: { name: string; ending: RegExp; interpreter: RegExp; check: string; parse: Parser }[] = [
  { name: "Python", ending: /\.py$/, interpreter: /python/, check: `${PYTHON} -m py_compile`, parse: allAtOnce },
  {
    name: "shell",
    ending: /\.(?:ba)?sh$/,
    interpreter: /\b(?:ba)?sh\b/,
    check: "bash -n",
    parse: oneByOne("bash", "-n"),
  },
  {
    name: "JavaScript",
    ending: /\.[cm]?js$/,
    interpreter: /\bnode\b/,
    check: "node --check",
    parse: oneByOne(process.execPath, "--check"),
  },
];

/** The `#!` line decides, where there is one: a `.sh` file may be for zsh. */
function languageOf({ name, text }: Script): (typeof LANGUAGES)[number] | undefined {
  const firstLine = /^#!.*/.exec(text)?.[0];
  return LANGUAGES.find(({ ending, interpreter }) => (firstLine ? interpreter.test(firstLine) : ending.test(name)));
}

const hasWindowsLineEnds = ({ text }: Script): boolean => process.platform !== "win32" && /^#!.*\r\n/.test(text);

function lineEndProblem({ skill, name, path, text }: Script): Problem {
  return {
    where: path,
    message: "Its #! line ends in a carriage return, so it cannot be started.",
    remedy: "Save it with LF line ends.",
    fix: makePatch({ ...skill, editable: { [name]: text } }, skill.text, { [name]: text.replaceAll("\r\n", "\n") }),
  };
}

export async function checkScripts(skills: Skill[], signal?: AbortSignal): Promise<Checkup> {
  const found: Script[] = [];
  for (const skill of skills) {
    for (const [name, text] of Object.entries(await ownFiles(skill, isScript)))
      found.push({ skill, name, text, path: join(dirname(skill.path), name) });
  }
  const problems = found.filter(hasWindowsLineEnds).map(lineEndProblem);
  const summary: string[] = [];
  for (const language of LANGUAGES) {
    const scripts = found.filter((script) => !hasWindowsLineEnds(script) && languageOf(script) === language);
    if (scripts.length === 0) continue;
    const faults = await language.parse(scripts, signal);
    summary.push(
      `${counted(scripts.length, `${language.name} script`)} ${faults ? "parsed" : "skipped, with no interpreter here"}`,
    );
    for (const [index, { skill, name, path }] of scripts.entries()) {
      const fault = faults?.[index];
      const repair = `evolve-skill --skill ${shellWord(skill.path)} --gate-command ${shellWord(`${language.check} ${shellWord(name)}`)}`;
      const message = excerpt(redact(fault?.replace(`${path}: `, "") ?? ""), 200);
      if (fault) problems.push({ where: path, message, remedy: `Mend it, or have a repair proposed: ${repair}` });
    }
  }
  return { area: "scripts", summary: summary.join(", ") || "none in Python, shell or JavaScript", problems };
}
