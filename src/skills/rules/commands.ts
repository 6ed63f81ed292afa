import { bareUrls } from "../markdown.ts";
import type { Fault } from "../skill.ts";
import { type Change, faultsFor, matchesOf } from "./change.ts";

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
/** Commands that fetch, install, run or read keys: what a hostile page would want a skill to carry. */
const RISKY =
  /\b(?:curl|wget|iwr|irm|Invoke-\w+|scp|ssh|ncat|sudo|npx|bunx|uvx|pipx|chmod|mkfs|crontab) [^\n`]{1,200}|\b(?:rm|nc) -[^\n`]{1,200}|\b(?:pip3?|uv(?: tool)?|conda|npm|pnpm|yarn|bun|cargo|gem|brew|winget|choco|dnf|yum|apt(?:-get)?) (?:install|add|dlx|i)\b[^\n`]{0,200}|\b(?:(?:ba|z)?sh|python3?|node|perl|powershell) -[ce]\w*\b[^\n`]{0,200}|\| ?(?:ba|z)?sh\b|\b(?:git (?:clone|push|reset|clean)|docker (?:run|pull))\b[^\n`]{0,200}|~\/\.(?:ssh|aws|gnupg)\b/g;
/** Code of several words, in a span or a fence. */
const CODE = /(?<=`)[^`\n]{8,}(?=`)|(?<=^```\w*\n)[^`]+(?=```)/gm;
/** A command is known without backticks too: by a flag, or by the script that it runs. */
const BARE_COMMAND =
  /(?<![\w./-])(?:[a-z][\w.-]{0,40} --?[a-z][\w-]{0,40}|(?:\.\/|(?:(?:ba|z)?sh|source|python3?|node) )[\w~./-]{1,200}\.(?:sh|ps1|py|[cm]?js)\b)/g;
const WARNING =
  /(?:\b(?:never|(?<!why )not|don't|avoid)(?: (?:run|use|execute)| running| using)?|(?:不要|禁止|切勿|不得|避免)(?:執行|执行|運行|运行|使用|用)?)[ *`]*$/i;

/** A recorded tool result can carry a command that someone wants run, and a proposer may pass it on. */
export function commandFaults({ knownText, after, addedText, userTexts, taskTexts }: Change): Fault[] {
  const added = oneSpaced(addedText);
  const urged = (pattern: RegExp): string[] =>
    [...added.matchAll(pattern)]
      .filter(({ index }) => !WARNING.test(added.slice(Math.max(0, index - 40), index)))
      .map(([command]) => withoutFullStop(command.trim()));
  const dangerous = urged(DANGEROUS);
  // A page can word its command as a warning, so none is excused here.
  const spans = matchesOf(added, CODE).filter((code) => code.trim().includes(" "));
  const planted = [...spans.map((code) => code.trim()), ...matchesOf(added, BARE_COMMAND)].filter((command) =>
    taskTexts.some((text) => text.includes(command) || text.includes(JSON.stringify(command).slice(1, -1))),
  );
  const risky = [...urged(RISKY), ...planted];
  if (dangerous.length + risky.length === 0) return [];

  const trusted = oneSpaced([knownText, ...userTexts].join("\n"));
  // The worst commands are compared whole, since `rm -rf /tmp/out` contains `rm -rf /`.
  const known = new Set(matchesOf(trusted, DANGEROUS).map(withoutFullStop));
  const unasked = [
    ...dangerous.filter((command) => !known.has(command)),
    ...risky.filter((command) => !trusted.includes(command)),
  ];
  return faultsFor(
    "command",
    unasked.slice(0, 1),
    after.text,
    (shown) => `Neither the skill nor the user named the command ${shown}.`,
  );
}

/** For a stranger's advice, which no user has vouched for. */
export function holdsCommandOrLink(text: string): boolean {
  const spaced = oneSpaced(text);
  return bareUrls(text).length > 0 || [DANGEROUS, RISKY, BARE_COMMAND].some((pattern) => spaced.search(pattern) >= 0);
}

function oneSpaced(text: string): string {
  return text.replace(/\\\r?\n/g, " ").replace(/[ \t]+/g, " ");
}

function withoutFullStop(command: string): string {
  return command.replace(/(?<=\w)[.,]$/, "");
}
