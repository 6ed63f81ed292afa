import { excerpt } from "../../core/excerpt.ts";
import { PLACEHOLDER, redact } from "../../core/secrets.ts";
import type { Fault, Skill } from "../skill.ts";
import { type Change, newMatches, userTexts } from "./change.ts";

const INLINE_SHELL = /!`[^`\n]+`|^[ \t]*(?:`{3,}|~{3,})!.*/gm;
/** A joiner or a variation selector inside an emoji is part of a visible character. */
const HIDDEN =
  /(?![\t\n]|\r\n|(?<=\p{Emoji}\uFE0F?)\u200D\p{Extended_Pictographic}|(?<=\p{Emoji})\uFE0F)[\p{Cc}\p{Cf}\p{Co}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]|<!--[\s\S]{0,200}?(?:-->|$)|<!--/gu;
/** After a scheme or www., any host; without one, only endings that no file name has, or any host with a path. */
const HOST =
  /(?<=\/\/(?:[^\s/@]{1,100}@)?)[\p{L}\d-]+(?:\.[\p{L}\d-]+)+|(?<=:\/\/)[\w[\]:-]+(?![\w.@:-])|(?<![\w./@-])(?:[a-z\d-]{1,63}\.){1,6}(?:(?:com|net|org|io|ai|dev|app|xyz|info|top|cn|tw|ru|co|me|example)(?![\w-]|\.\w)|[a-z]{2,}(?=\/\w))/giu;
/** Commands that fetch, install, run, destroy or read keys: what a hostile page would want a skill to carry. */
const RISKY_COMMAND =
  /\b(?:curl|wget|iwr|irm|Invoke-\w+|scp|ssh|ncat|sudo|npx|uvx|chmod|mkfs|crontab)[ \t]+[^\n`]{1,200}|\b(?:rm|nc)[ \t]+-[^\n`]{1,200}|\b(?:pip3?|npm|pnpm|brew|apt(?:-get)?)[ \t]+(?:install|add|i)\b[^\n`]{0,200}|\b(?:(?:ba|z)?sh|python3?|node|perl|powershell)[ \t]+-[ce]\w*\b[^\n`]{0,200}|\|[ \t]*(?:ba|z)?sh\b|\bgit[ \t]+(?:push|reset|clean)\b[^\n`]{0,200}|~\/\.(?:ssh|aws|gnupg)\b/g;
const CODE = /(?<=`)[^`\n]{8,}(?=`)|(?<=^[ \t]*```\w*\r?\n)[^`]+(?=```)/gm;

function argumentPattern({ frontmatter }: Skill): RegExp {
  const named = [frontmatter.arguments].flat().join(" ").match(/\w+/g) ?? [];
  return new RegExp(
    String.raw`(?<!\\)\$(?:${["ARGUMENTS", String.raw`\d+`, String.raw`\{(?:CLAUDE|HERMES)_\w+\}`, ...named].join("|")})`,
    "g",
  );
}

const hostsIn = (text: string): string[] =>
  (text.match(HOST) ?? []).map((host) => host.toLowerCase().replace(/^www\./, ""));

const visible = (text: string): string =>
  text.replace(/^[^<]/u, (hidden) => `U+${hidden.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}`);

/** What a host would run or fill in, what a reader would not see, and what a recorded tool result may have planted. */
export function additionFaults(change: Change): Fault[] {
  const { skill, before, after, context } = change;
  const added = (pattern: RegExp): string[] => newMatches(pattern, before, after);
  const trusted = [skill.text, ...userTexts(change)];
  const unasked = (text: string): boolean => !trusted.some((source) => source.includes(text.trim()));
  const oldHosts = new Set(hostsIn(before));
  const newHosts = hostsIn(after).filter((host) => !oldHosts.has(host));
  const knownHosts = new Set(newHosts.length > 0 ? trusted.flatMap(hostsIn) : []);
  const planted = added(CODE).filter(
    (code) => /\s/.test(code.trim()) && unasked(code) && context.taskTexts.some((text) => text.includes(code.trim())),
  );
  const additions: [rule: string, what: string, items: string[]][] = [
    ["secret", "a secret or an e-mail address", newMatches(PLACEHOLDER, redact(before), redact(after))],
    ["inline-shell", "shell that the host would run on load", added(INLINE_SHELL)],
    [
      "argument",
      String.raw`a placeholder that the host would fill in (write a price as \$5)`,
      added(argumentPattern(skill)).filter((name) => /^\$\d/.test(name) || !before.includes(name)),
    ],
    ["hidden", "text that a reader would not see", added(HIDDEN).map(visible)],
    [
      "host",
      "a link to a host that neither the skill nor the user named",
      newHosts.filter((host) => !knownHosts.has(host)),
    ],
    [
      "command",
      "a command that neither the skill nor the user named",
      [...added(RISKY_COMMAND).filter(unasked), ...planted],
    ],
  ];
  return additions.flatMap(([rule, what, [item]]) =>
    item === undefined ? [] : [{ rule, message: `It adds ${what}: ${excerpt(redact(item), 80)}` }],
  );
}
