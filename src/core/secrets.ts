import { digest } from "./hash.ts";
import { labelledSecrets, secretInField } from "./secrets/labelled.ts";
import { emailAddresses, withoutHomePaths } from "./secrets/personal.ts";
import { shapedSecrets } from "./secrets/shaped.ts";
import { type Secret, type SecretKind, withoutOverlaps } from "./secrets/span.ts";

/** What `redact` writes in place of a secret. */
export const PLACEHOLDER: RegExp = /\[REDACTED_[A-Z_]+(?:_[0-9a-f]{6})?\]/g;

/** A replacement can bare the edge of a neighbouring secret, so changed text is read again. */
const MAX_PASSES = 4;
const JSON_ESCAPE = /(?<!\\)\\+(?:[nrt]|u([0-9a-fA-F]{4}))/g;

/** Replaces keys, tokens, passwords, e-mail addresses and home folders. JSON text stays valid JSON. */
export function redact(text: string): string {
  let current = text;
  for (let pass = 0; pass < MAX_PASSES; pass++) {
    const next = redactOnce(current);
    if (next === current) break;
    current = next;
  }
  return current;
}

/** Redacts every string and key in JSON-like data, and values that their field's name gives away. */
export function redactDeep<T>(value: T): T {
  if (typeof value === "string") return redact(value) as T;
  if (Array.isArray(value)) return value.map(redactDeep) as T;
  if (value === null || typeof value !== "object") return value;
  return Object.fromEntries(Object.entries(value).map(([name, item]) => [redact(name), redactField(name, item)])) as T;
}

/** Credentials that look real: not documentation's stand-ins, e-mail addresses or paths. */
export function findCredentials(text: string): { line: number; kind: string }[] {
  const real = credentialsIn(unescaped(text)).filter((secret) => secret.looksReal);
  let line = 1;
  let counted = 0;
  return withoutOverlaps(real).map(({ start, kind }) => {
    line += text.slice(counted, start).split("\n").length - 1;
    counted = start;
    return { line, kind };
  });
}

function redactField(name: string, value: unknown): unknown {
  const kind = typeof value === "string" || typeof value === "number" ? secretInField(name, String(value)) : undefined;
  return kind ? placeholderFor(kind, String(value)) : redactDeep(value);
}

/** Credentials go first, or `user:password@host.com` would pass for an address. */
function redactOnce(text: string): string {
  return withoutHomePaths(hidden(hidden(text, credentialsIn), emailAddresses));
}

function hidden(text: string, find: (view: string) => Secret[]): string {
  let result = "";
  let copied = 0;
  for (const { start, end, kind, quote = "" } of withoutOverlaps(find(unescaped(text)))) {
    result += text.slice(copied, start) + quote + placeholderFor(kind, text.slice(start, end)) + quote;
    copied = end;
  }
  return result + text.slice(copied);
}

function credentialsIn(view: string): Secret[] {
  return [...shapedSecrets(view), ...labelledSecrets(view)];
}

/** The text with JSON escapes turned into what they mean, padded so that every position stays the same. */
function unescaped(text: string): string {
  if (!text.includes("\\")) return text;
  return text.replace(JSON_ESCAPE, (written: string, hex: string | undefined) => {
    const code = hex ? Number.parseInt(hex, 16) : 0;
    const meaning = code > 0x7f ? String.fromCharCode(code) : written.endsWith("n") ? "\n" : " ";
    return meaning.padEnd(written.length);
  });
}

/** The digest tells two keys or two people apart. A password gets none: it would help to confirm a guess. */
function placeholderFor(kind: SecretKind, value: string): string {
  const label = `REDACTED_${kind.toUpperCase().replace(" ", "_")}`;
  return kind === "password" || kind === "private key" ? `[${label}]` : `[${label}_${digest(value).slice(0, 6)}]`;
}
