import { homedir } from "node:os";
import type { Secret } from "./span.ts";

const AT = /[@＠]|%40/;
// Starting at the "@" and looking back keeps the search linear.
const EMAIL = /(?:[@＠]|%40)(?<=([\w.%+-]{1,64})(?:[@＠]|%40))(?:[A-Za-z0-9-]{1,63}\.){1,8}([A-Za-z]{2,24})/g;
/** `logo@2x.png` is a file. */
const FILE_TYPE = /^(?:png|jpe?g|gif|svg|webp|js|ts|css|json|service)$/;

const HOME_HINT = /home|users/i;
const ACCOUNT = String.raw`(?:[A-Za-z0-9_](?:[\w.-]{0,62}[\w-])?|(?:[\p{L}\p{N}]|\\u[0-9a-f]{4}){1,32})`;
/** A name of several words, or in mixed scripts, counts only where the path goes on after it. */
const LONG_ACCOUNT = String.raw`[\p{L}\p{N}_.-]{1,32}(?: \p{Lu}[\p{L}.-]{0,32}){0,2}(?=[\\/])`;
const UNIX_HOMES = String.raw`(?<=^|[^\w.~/\\-]|\\[nrt]|\\u[0-9a-f]{4}|file://)(?:/mnt/[a-z]|/[a-z]|/var)?\\?/(?:home|Users)\\?/`;
const WINDOWS_HOMES = String.raw`(?<=^|[^A-Za-z\\]|\\[nrt])[A-Za-z]:(?:\\{1,8}|/)[Uu]sers(?:\\{1,8}|/)`;
const HOME = new RegExp(`(?:${UNIX_HOMES}|${WINDOWS_HOMES})(?:${LONG_ACCOUNT}|${ACCOUNT})`, "gu");
/** As Claude Code names a project's folder, with dashes for slashes; inside a link; and WSL's, as Windows sees it. */
const RESPELLED_HOME =
  /(?<=[\\/])(?:[A-Z]-)?-(?:home|Users)-\w+|(?<==|%2F)%2F(?:home|Users)%2F[\w.-]+|(?<=\\)home\\+[\w.-]+(?<=wsl.{1,120})/g;
/** This user's home may be anywhere. One at the top, such as /root, names nobody. */
const OWN_HOME = /^(?:\/[^/]+){2,}/.exec(homedir())?.[0];
const OWN_HOME_PATH = new RegExp(`(?<![\\w.~-](?<!\\\\[nrt]))${OWN_HOME?.replace(/[^\w/]/g, "\\$&")}(?![\\w-])`, "g");

export function emailAddresses(text: string): Secret[] {
  if (!AT.test(text)) return [];
  return [...text.matchAll(EMAIL)].flatMap(({ 0: domain, 1: account = "", 2: ending = "", index }): Secret[] =>
    account === "git" || FILE_TYPE.test(ending)
      ? []
      : [{ start: index - account.length, end: index + domain.length, kind: "email", looksReal: false }],
  );
}

/** `~` hides the account's name, and is still a path that a model understands. */
export function withoutHomePaths(text: string): string {
  const rest = HOME_HINT.test(text) ? text.replace(HOME, "~").replace(RESPELLED_HOME, "~") : text;
  return OWN_HOME && rest.includes(OWN_HOME) ? rest.replace(OWN_HOME_PATH, "~") : rest;
}
