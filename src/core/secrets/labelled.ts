import type { Secret, SecretKind } from "./span.ts";
import { isReference, looksGenerated, looksLikeRealPassword } from "./stand-ins.ts";

// Spaces may stand between Chinese characters, because a decoded JSON escape is padded.
const PASSWORD =
  "pass(?:word|wd|phrase|code)|(?<=[_-])pass|(?<=[_;?&-])pwd|\\bpwd?(?=[:=] ?\\w)|密 *[碼码]|口 *令|パスワード";
const KEY =
  "(?:api|access|secret|private|auth|app|license|encryption|signing|master|account)[ _-]?key|_key|secret|token|credential|cookie|[金密] *[鑰钥]|令 *牌|權 *杖";
const LABEL = new RegExp(`(${PASSWORD})|${KEY}`, "gi");
const FIELD_NAME = new RegExp(`(?:(${PASSWORD}|^pass)|${KEY}|authorization)$`, "i");

/** Between a label and its value: a sign, or words ("is", "是"), or the space after a `--flag`. */
const LINK =
  /(?<closing>(?:\\{7}|\\{3}|\\)?["'])?\]?[*`]{0,2} {0,8}(?:(?<sign>:=|=>|[:=：＝](?!=))\*{0,2}|(?<words>(?:(?:for|to|on) [\w.@ -]{1,40}? )?(?:is|was)(?: now)?[: ]|(?:(?:就|改|設|设|[設设] *[定置]) *)?[是為为成は] {0,8}[:：]?))?[ \t]{0,16}/y;
const QUOTED =
  /"(?![\s,:\]}])((?:[^"\\\n]|\\.){1,4000})"|\\{1,7}"(?![\s,:\]}])([^"\\\n]{1,4000})\\{1,7}"|['`「“]([^'`」”"\\\n]{1,4000})['`」”]/dy;
const BARE = /(?:\\{0,7}["'](?![,:\]}]))?((?:(?!["'`\\,;<>]|&\w+=)[!-~]){1,4000})/dy;
const TRAILING_PUNCTUATION = /[.)\]}]{1,8}$/;

/** Words that follow "password:" or "password is" in code and prose, and are not the password. */
const ORDINARY_WORD =
  /^(?:str|string|text|bool|boolean|true|false|null|none|nil|undefined|optional|password|the|a|an|your|my|this|that|it|not|no|yes|in|too|still|now|also|just|only|see|use|ask|enter|please|wrong|incorrect|invalid|correct|right|empty|blank|weak|strong|long|short|safe|secure|fine|ok|good|bad|set|reset|same|different|lost|unknown|hidden|[a-z]+(?:ed|ing|ly))[!?:]?$/i;

/** Secrets that a label gives away: `API_KEY=x`, `"password": "x"`, "my password is x", "密碼是x". */
export function labelledSecrets(text: string): Secret[] {
  const secrets: Secret[] = [];
  LABEL.lastIndex = 0;
  for (let label = LABEL.exec(text); label; label = LABEL.exec(text)) {
    const secret = valueAfter(text, label);
    if (!secret) continue;
    secrets.push(secret);
    LABEL.lastIndex = secret.end;
  }
  return secrets;
}

/** The kind of secret that a field of this name holds, if it holds one. */
export function secretInField(name: string, value: string): SecretKind | undefined {
  const label = FIELD_NAME.exec(name);
  if (!label) return undefined;
  const kind = kindOf(label);
  return couldBe(kind, value) ? kind : undefined;
}

function kindOf(label: RegExpExecArray): SecretKind {
  return label[1] ? "password" : "key";
}

function valueAfter(text: string, label: RegExpExecArray): Secret | undefined {
  const link = matchAt(LINK, text, label.index + label[0].length);
  if (!link) return undefined;
  const { closing, sign, words } = link.groups ?? {};
  const kind = kindOf(label);
  const spaced = link[0].trim() === "" && (link[0] !== "" || /[^ -~]/.test(label[0]));
  if (!sign && !words && !spaced) return undefined;

  const at = link.index + link[0].length;
  const quoted = matchAt(QUOTED, text, at);
  const [start, stop] = (quoted ?? matchAt(BARE, text, at))?.indices?.slice(1).find(Boolean) ?? [at, at];
  const written = text.slice(start, stop);
  const value = quoted ? written : written.replace(TRAILING_PUNCTUATION, "");
  if (isReference(written) || !couldBe(kind, value)) return undefined;

  const before = text.slice(Math.max(0, label.index - 24), label.index);
  if (!sign && !isStatedValue(value, { before, introduced: Boolean(words), quoted: Boolean(quoted), kind }))
    return undefined;

  const isJsonValue = closing?.endsWith('"') && sign === ":" && start === at;
  if (isJsonValue && /^[[{]/.test(value)) return undefined;
  const isAssigned = Boolean(sign || words) || before.endsWith("-");
  const looksReal =
    kind === "password" ? looksLikeRealPassword(value) : isAssigned && looksLikeRealKey(label[0], value);
  return { start, end: start + value.length, kind, looksReal, quote: isJsonValue ? closing : undefined };
}

/** With no sign after the label, the next word is usually just the rest of the sentence. */
function isStatedValue(
  value: string,
  { before, introduced, quoted, kind }: { before: string; introduced: boolean; quoted: boolean; kind: SecretKind },
): boolean {
  if (/--[\w-]*$/.test(before)) return !value.startsWith("-");
  if (!introduced) return /\d/.test(value) && value.length >= (kind === "password" ? 6 : 20);
  return quoted || /[\d@#$%^&*_]|[a-z][A-Z]/.test(value) || /(?:\b(?:my|our) (?:\w+ )?|[^ -~] *)$/i.test(before);
}

function couldBe(kind: SecretKind, value: string): boolean {
  if (isReference(value) || ORDINARY_WORD.test(value)) return false;
  if (kind === "password") return value.length >= 3;
  if (/^(?:[~.]?\/[\w.-]+\/|https?:)/.test(value) || /\S \S+ \S/.test(value)) return false;
  return value.length >= 16 || (value.length >= 6 && /\d/.test(value) && /[A-Za-z]/.test(value));
}

/** A bare `_key` or `token` also labels cache keys, page cursors and coin addresses. */
function looksLikeRealKey(label: string, value: string): boolean {
  return (
    !/^(?:_key|cookie)$/.test(label) &&
    /^(?!0x)\S*[A-Za-z0-9]{12}/.test(value) &&
    value.length >= 16 &&
    looksGenerated(value)
  );
}

function matchAt(pattern: RegExp, text: string, index: number): RegExpExecArray | null {
  pattern.lastIndex = index;
  return pattern.exec(text);
}
