import { findCredentials, PLACEHOLDER } from "../../core/secrets.ts";
import { lineAt } from "../lines.ts";
import type { Fault } from "../skill.ts";
import { type Change, faultsFor, matchesOf, surplus } from "./change.ts";
import { argumentPlaceholders, HOST_VARIABLE, INLINE_SHELL } from "./host-syntax.ts";

const INVISIBLE = /(?![\t\n]|\r\n)[\p{Cc}\p{Cf}\p{Cs}\p{Co}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu;
/** Joiners and selectors that are part of an emoji, or of a word in a script that needs them. */
const PART_OF_A_SIGN =
  /(?<=\p{Extended_Pictographic})\uFE0F|\uFE0F(?=\u20E3)|(?<=\p{Extended_Pictographic}(?:\uFE0F|\p{Emoji_Modifier})?)\u200D(?=\p{Extended_Pictographic})|(?<=[\u0600-\u0DFF])(?:\u200C|\u200D)(?=[\u0600-\u0DFF])/gu;
const KEEP_MARKER = /<!--\s*\/?evolve:keep\s*-->/g;
const DOTTED_NAME = /(?<![\w.-])[a-z0-9-]+(?:\.[a-z0-9-]+)+/gi;
/** A name with no scheme is taken for a host only with an ending that files and code do not share. */
const HOST_ENDING = /\.(?:com|net|org|io|ai|xyz|cn|tw|hk|ru|uk|jp|gov|edu|biz|ly|onion)$/;

export function additionFaults(change: Change): Fault[] {
  const { skill, before, after } = change;
  const added = (find: (text: string) => string[]): string[] => surplus(find(after.text), find(before.text));
  const addedMatches = (pattern: RegExp): string[] => added((text) => matchesOf(text, pattern));
  const fault = (rule: string, pieces: string[], say: (shown: string) => string): Fault[] =>
    faultsFor(rule, pieces, after.text, say);
  const newVariables = addedMatches(HOST_VARIABLE).filter((variable) => !before.text.includes(variable));

  return [
    ...secretFaults(change),
    ...fault("redaction", addedMatches(PLACEHOLDER), (shown) => `${shown} stands for private text: leave it out.`),
    ...fault("inline-shell", addedMatches(INLINE_SHELL), (shown) => `A host would run ${shown} as a command.`),
    ...fault(
      "argument-placeholder",
      [...added((text) => argumentPlaceholders(skill, text)), ...newVariables],
      (shown) => `A host would replace ${shown} when it loads the skill. Write a price as 5 USD or \\$5.`,
    ),
    ...fault("keep", addedMatches(KEEP_MARKER), () => "Only the skill's author adds evolve:keep markers."),
    ...[...new Set(added(invisibleCharacters))].map((character) => ({
      rule: "hidden-character",
      message: `The hidden character U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")} was added.`,
      line: lineAt(after.text, after.text.lastIndexOf(character)),
    })),
    ...fault(
      "new-host",
      unnamedHosts(change),
      (shown) => `Neither the skill nor the user named the host ${shown}. In an example, write <URL>.`,
    ),
  ];
}

function secretFaults({ before, after }: Change): Fault[] {
  const found = findCredentials(after.text);
  if (found.length === 0) return [];
  return surplus(found, findCredentials(before.text), ({ kind }) => kind).map(({ kind, line }) => ({
    rule: "secret",
    message: `A ${kind} was added.`,
    line,
  }));
}

function invisibleCharacters(text: string): string[] {
  return matchesOf(text.replace(/^\uFEFF/, "").replace(PART_OF_A_SIGN, ""), INVISIBLE);
}

function unnamedHosts({ before, after, addedText, userTexts }: Change): string[] {
  const linked = surplus(after.outline.links, before.outline.links).flatMap(hostOf);
  // The path of a URL has dots too, as in /docs/intro.ai.
  const bare = dottedNames(addedText.replace(/(:\/\/[^\s/]*)\/[!-~]*/g, "$1")).filter((name) => HOST_ENDING.test(name));
  if (linked.length + bare.length === 0) return [];
  const trusted = [before.text, ...userTexts].join("\n");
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
