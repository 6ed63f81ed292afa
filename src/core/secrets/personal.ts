import type { Secret } from "./span.ts";

// Starting at the "@" and looking back keeps the search linear.
const EMAIL = /@(?<=([\w.%+-]{1,64})@)(?:[A-Za-z0-9-]{1,63}\.){1,8}([A-Za-z]{2,24})/g;
/** `logo@2x.png` is a file. */
const FILE_TYPE = /^(?:png|jpe?g|gif|svg|webp|js|ts|css|json|service)$/;

const HOME_HINT = /home|users/i;
const ACCOUNT = String.raw`(?:[A-Za-z0-9_](?:[\w.-]{0,62}[\w-])?|(?:[\p{L}\p{N}]|\\u[0-9a-f]{4}){1,32})`;
/** A name of several words, or in mixed scripts, counts only where the path goes on after it. */
const LONG_ACCOUNT = String.raw`[\p{L}\p{N}_.-]{1,32}(?: \p{Lu}[\p{L}.-]{0,32}){0,2}(?=[\\/])`;
const UNIX_HOMES = String.raw`(?<=^|[^\w.~/\\-]|\\[nrt]|\\u[0-9a-f]{4}|file://)(?:/mnt/[a-z]|/[a-z]|/var)?\\?/(?:home|Users)\\?/`;
const WINDOWS_HOMES = String.raw`(?<=^|[^A-Za-z\\]|\\[nrt])[A-Za-z]:(?:\\{1,8}|/)[Uu]sers(?:\\{1,8}|/)`;
const HOME = new RegExp(`(?:${UNIX_HOMES}|${WINDOWS_HOMES})(?:${LONG_ACCOUNT}|${ACCOUNT})`, "gu");
/** Claude Code names a project's folder after its path, with dashes for slashes. */
const FLATTENED_HOME = /(?<=[\\/])(?:[A-Z]-)?-(?:home|Users)-\w+/g;

export function emailAddresses(text: string): Secret[] {
  if (!text.includes("@")) return [];
  return [...text.matchAll(EMAIL)].flatMap(({ 0: domain, 1: account = "", 2: ending = "", index }): Secret[] =>
    account === "git" || FILE_TYPE.test(ending)
      ? []
      : [{ start: index - account.length, end: index + domain.length, kind: "email", looksReal: false }],
  );
}

/** `~` hides the account's name, and is still a path that a model understands. */
export function withoutHomePaths(text: string): string {
  return HOME_HINT.test(text) ? text.replace(HOME, "~").replace(FLATTENED_HOME, "~") : text;
}
