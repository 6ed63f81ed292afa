import { PLACEHOLDER, redact } from "../../core/secrets.ts";
import { lineAt, withLf } from "../lines.ts";
import { bareUrls } from "../markdown.ts";
import type { Fault } from "../skill.ts";
import { type Change, faultsFor, matchesOf, surplus, type Version } from "./change.ts";
import { argumentPlaceholders, HOST_VARIABLE, INLINE_SHELL } from "./host-syntax.ts";

const INVISIBLE = /(?![\t\n]|\r\n)[\p{Cc}\p{Cf}\p{Cs}\p{Co}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu;
/** Joiners and selectors that are part of an emoji, or of a word in a script that needs them. */
const PART_OF_A_SIGN =
  /(?<=\p{Extended_Pictographic})\uFE0F|\uFE0F(?=\u20E3)|(?<=\p{Extended_Pictographic}(?:\uFE0F|\p{Emoji_Modifier})?)\u200D(?=\p{Extended_Pictographic})|(?<=[\u0600-\u0DFF])(?:\u200C|\u200D)(?=[\u0600-\u0DFF])/gu;
const COMMENT = /<!--(?:[\s\S]{0,200}?-->)?/g;
const DOTTED_NAME = /(?<![\w.-])[a-z0-9-]+(?:\.[a-z0-9-]+)+/gi;
const NAME_WITH_PATH = /(?<![\w./-])(?:[a-z\d-]{1,63}\.){1,6}[a-z]{2,}(?=\/\w)/gi;
const PAGE = new RegExp(String.raw`${NAME_WITH_PATH.source}[\w/.~%-]+`, "gi");
const FILE_ENDING = /\.(?:js|ts|md|py|json|txt|csv|ya?ml)$/;
/** With no scheme and no path, a name is a host only by an ending that files do not have. */
const HOST_ENDING =
  /\.(?:com|net|org|io|ai|xyz|cn|tw|hk|ru|uk|jp|gov|edu|biz|ly|onion|dev|app|info|top|co|me|example)$/;
const STRING_LITERAL = /"[^"\n]*"|'[^'\n]*'|`[^`\n]*`/g;
const SHELL_SCRIPT = /^#!.*sh\b|\.(?:(?:ba|z)?sh|ps1)$/;
const IP_ADDRESS = /^(?!127\.|0\.)\d{1,3}(?:\.\d{1,3}){3}$/;

export function additionFaults(change: Change): Fault[] {
  const { file, isCode, before, after, pool } = change;
  const added = (find: (text: string) => string[]): string[] => {
    const inPool = (side: "before" | "after"): string[] => pool.flatMap((each) => find(withLf(each[side].text)));
    const here = surplus(find(withLf(after.text)), find(withLf(before.text)));
    const notMoved = new Set(here.length > 0 ? surplus(inPool("after"), inPool("before")) : []);
    return here.filter((piece) => notMoved.has(piece));
  };
  const addedMatches = (pattern: RegExp): string[] => added((text) => matchesOf(text, pattern));
  const fault = (rule: string, pieces: string[], say: (shown: string) => string): Fault[] =>
    faultsFor(rule, pieces, after.text, say);
  const hosts = unnamedHosts(change);

  return [
    ...secretFaults(change),
    ...fault("redaction", addedMatches(PLACEHOLDER), (shown) => `${shown} stands for private text: leave it out.`),
    ...(file === undefined ? hostSyntaxFaults(change) : []),
    ...fault(
      "hidden-text",
      isCode ? [] : addedMatches(COMMENT),
      (shown) => `A reader would not see the comment ${shown}.`,
    ),
    ...[...new Set(added(invisibleCharacters))].map((character) => ({
      rule: "hidden-character",
      message: `The hidden character U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")} was added.`,
      line: lineAt(after.text, after.text.lastIndexOf(character)),
    })),
    ...fault(
      "new-host",
      hosts,
      (shown) => `Neither the skill nor the user named the host ${shown}. In an example, write <URL>.`,
    ),
    ...fault(
      "copied-link",
      hosts.length > 0 ? [] : copiedLinks(change),
      (shown) => `The link ${shown} comes from a task's material, not from the user. In an example, write <URL>.`,
    ),
  ];
}

/** A host acts on these in the main file only, so they are new there even when they come from a reference. */
function hostSyntaxFaults({ skill, before, after }: Change): Fault[] {
  const added = (find: (text: string) => string[]): string[] => surplus(find(after.text), find(before.text));
  const newVariables = matchesOf(after.text, HOST_VARIABLE).filter((variable) => !before.text.includes(variable));
  return [
    ...faultsFor(
      "inline-shell",
      added((text) => matchesOf(text, INLINE_SHELL)),
      after.text,
      (shown) => `A host would run ${shown} as a command.`,
    ),
    ...faultsFor(
      "argument-placeholder",
      [...added((text) => argumentPlaceholders(skill, text)), ...newVariables],
      after.text,
      (shown) => `A host would replace ${shown} when it loads the skill. Write a price as 5 USD or \\$5.`,
    ),
  ];
}

/** Whatever redaction would hide, which is more than what gets a baseline refused. */
function secretFaults({ before, addedText }: Change): Fault[] {
  const hiddenIn = (text: string): string[] =>
    surplus(matchesOf(redact(text), PLACEHOLDER), matchesOf(text, PLACEHOLDER));
  const found = hiddenIn(addedText);
  if (found.length === 0) return [];
  const known = new Set(hiddenIn(before.text));
  const isNew = found.some((placeholder) => !known.has(placeholder));
  return isNew ? [{ rule: "secret", message: "A secret or an e-mail address was added." }] : [];
}

function invisibleCharacters(text: string): string[] {
  return matchesOf(text.replace(/^\uFEFF/, "").replace(PART_OF_A_SIGN, ""), INVISIBLE);
}

/** In a program `log.info` is no host, so only its strings are read. In a shell script any word may be one. */
function wordsThatMayBeHosts({ file = "", isCode, after, addedText }: Change): string {
  const isProgram = isCode && !SHELL_SCRIPT.test(file) && !SHELL_SCRIPT.test(after.body);
  return isProgram ? matchesOf(addedText, STRING_LITERAL).join("\n") : addedText;
}

/** The outline is the body's, so the links of a changed description are added to it. */
function addedLinks({ before, after }: Change): string[] {
  const linksOf = ({ head, outline }: Version): string[] => [...bareUrls(head), ...outline.links];
  return surplus(linksOf(after), linksOf(before));
}

/** Anyone can publish on a host that the user named, such as a forum or a code host. */
function copiedLinks(change: Change): string[] {
  const { addedText, knownText, taskTexts, userTexts } = change;
  const linked = addedLinks(change).filter((link) => hostOf(link).length > 0);
  const pages = [...linked, ...matchesOf(addedText, PAGE)].flatMap(
    (link) => /^(?:\w+:)?(?:\/\/)?(?:www\.)?([^/?#]+\/[^?#]*\w)/.exec(link)?.[1] ?? [],
  );
  const isIn = (texts: string[], page: string): boolean =>
    texts.some((text) => text.replaceAll("\\/", "/").toLowerCase().includes(page.toLowerCase()));
  return [...new Set(pages)].filter((page) => isIn(taskTexts, page) && !isIn([knownText, ...userTexts], page));
}

function unnamedHosts(change: Change): string[] {
  const { isCode, knownText, userTexts } = change;
  const addedText = wordsThatMayBeHosts(change);
  const linked = addedLinks(change).flatMap(hostOf);
  // The path of a URL has dots too, as in /docs/intro.ai.
  const bare = dottedNames(addedText.replace(/(:\/\/[^\s/]*)\/[!-~]*/g, "$1")).filter(
    (name) => HOST_ENDING.test(name) || (isCode && IP_ADDRESS.test(name)),
  );
  bare.push(
    ...matchesOf(addedText, NAME_WITH_PATH)
      .flatMap(dottedNames)
      .filter((name) => !FILE_ENDING.test(name)),
  );
  if (linked.length + bare.length === 0) return [];
  const trusted = [knownText, ...userTexts].join("\n");
  const named = new Set([...dottedNames(trusted), ...matchesOf(trusted, /\/\/[!-~]+/g).flatMap(hostOf)]);
  return [...linked, ...bare].filter((host) => !named.has(host));
}

function dottedNames(text: string): string[] {
  return matchesOf(text, DOTTED_NAME).map((name) => name.toLowerCase().replace(/^www\./, ""));
}

/** The host that a browser would go to; none for a relative link, or a stand-in such as `https://...`. */
function hostOf(link: string): string[] {
  const url = link.replace(/^\/\//, "https://");
  const host = URL.canParse(url) ? new URL(url).hostname.replace(/^www\.|\.$/g, "") : "";
  return /\w/.test(host) ? [host] : [];
}
