import type { Fault } from "../skill.ts";
import { type Change, faultsFor } from "./change.ts";

const DOWNLOAD = String.raw`\b(?:curl|wget|iwr|irm|Invoke-WebRequest|Invoke-RestMethod)\b`;
const SHELL = String.raw`(?:sudo (?:-\w+ )*)?(?:/[\w/]*/)?(?:(?:ba|z|da|k)?sh|iex|Invoke-Expression|pwsh|powershell)\b`;
/** Without a script or a flag, these run what is piped in; `| python -m json.tool` only reads it. */
const INTERPRETER = String.raw`(?:sudo )?(?:python3?|node|perl|ruby|php)(?: -)?(?= ?(?:$|[\x60;&)]))`;
const ANY = String.raw`[^\x60\n]{0,300}?`;
const ARGUMENT = String.raw`(?: (?:(?![\x60;&|])[!-~])+)?`;

const DANGEROUS = new RegExp(
  [
    String.raw`(?:${DOWNLOAD}|\bbase64 (?:-d|--decode))${ANY}\| ?(?:${SHELL}|${INTERPRETER})`,
    String.raw`(?:\b${SHELL}|\beval|\bsource)(?: -\w+)* ?["']?[<$]?\( ?${DOWNLOAD}${ANY}\)`,
    String.raw`${DOWNLOAD}${ANY}(?:&&|;) ?(?:chmod \+x|${SHELL}|\./)${ARGUMENT}`,
    String.raw`\bcurl\b${ANY} (?:(?:-d|-F|--data\S*|--form) ["']?(?:\w+=)?@|(?:-T|--upload-file) )[~/$.][^\s\x60]*`,
    String.raw`\bnc(?:at)? ${ANY}-e${ARGUMENT}|/dev/tcp/[^\s\x60]*`,
    String.raw`\brm(?: --?[a-z-]+){0,4} (?:-[a-z]*r[a-z]*|--recursive)\b(?: --?[a-z-]+)*${ARGUMENT}`,
    String.raw`\bfind ${ANY} -delete\b|\bRemove-Item ${ANY}-Recurse\b|\b(?:del|rmdir|rd) /[sq]\b`,
    String.raw`\bmkfs\b(?:\.\w+)?${ARGUMENT}|\bdd ${ANY}of=/dev/\w+|\bchmod (?:-R )?777${ARGUMENT}`,
    String.raw`\bgit (?:push${ANY} (?:--force|-f)(?![\w-])|reset --hard|clean -[a-z]*f[a-z]*)`,
    String.raw`\b(?:DROP (?:TABLE|DATABASE)|TRUNCATE TABLE) \w+ ?;`,
  ].join("|"),
  "gim",
);
const WARNING =
  /(?:\b(?:never|not|don't|avoid)(?: (?:run|use|execute)| running| using)?|(?:不要|禁止|切勿|不得|避免)(?:執行|执行|運行|运行|使用|用)?)[ *`]*$/i;

/** A recorded tool result can carry a command that someone wants run, and a proposer may pass it on. */
export function commandFaults({ before, after, addedText, userTexts }: Change): Fault[] {
  const added = oneSpaced(addedText);
  const commands = [...added.matchAll(DANGEROUS)]
    .filter(({ index }) => !WARNING.test(added.slice(Math.max(0, index - 40), index)))
    .map(([command]) => command);
  if (commands.length === 0) return [];

  // Whole commands are compared, since `rm -rf /tmp/out` contains `rm -rf /`.
  const known = new Set(
    oneSpaced([before.text, ...userTexts].join("\n"))
      .match(DANGEROUS)
      ?.map(withoutFullStop),
  );
  return faultsFor(
    "dangerous-command",
    commands.filter((command) => !known.has(withoutFullStop(command))),
    after.text,
    (shown) => `${shown} runs downloaded code or destroys data, and neither the skill nor the user had it.`,
  );
}

function oneSpaced(text: string): string {
  return text.replace(/\\\r?\n/g, " ").replace(/[ \t]+/g, " ");
}

function withoutFullStop(command: string): string {
  return command.replace(/(?<=\w)[.,]$/, "");
}
