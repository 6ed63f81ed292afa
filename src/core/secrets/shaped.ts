import { vendorKeyRanges } from "./secretlint.ts";
import type { Secret, SecretKind } from "./span.ts";
import { isReference, looksGenerated, looksLikeRealPassword } from "./stand-ins.ts";

interface Shape {
  kind: SecretKind;
  /** Far cheaper than `pattern`, and true wherever that matches. */
  hint: RegExp;
  /** Its first group is the secret, and ends the match. */
  pattern: RegExp;
  accepts?: (value: string) => boolean;
  looksReal?: (value: string) => boolean;
}

const isNotProse = (value: string): boolean => /\d|[a-z][A-Z]|(.)\1{7}/.test(value);

/** Formats that secretlint lacks, or knows only at one exact length. */
const SHAPES: Shape[] = [
  {
    kind: "private key",
    hint: /PRIVATE KEY/,
    // A log may cut the key off, so the closing line is optional.
    pattern:
      /(-----BEGIN [A-Z ]{0,12}PRIVATE KEY(?: BLOCK)?-----(?:(?:[\w\s+/=:,.\\]|-(?!----)){0,16000}-----END [A-Z ]{1,30}-----|(?:\s{1,40}[A-Za-z0-9+/=]{16,}){1,400}))/g,
    looksReal: (value) => /[A-Za-z0-9+/]{40}/.test(value) && !/\.{3}|x{8}/i.test(value),
  },
  {
    kind: "key",
    hint: /sk-|[sr]k_|xai-|hf_|r8_|pplx-|tvly-|nvapi-|glpat-|gh[pousr]_|github_pat_|ntn_|whsec_|pypi-|AIza|ya29\.|GOCSPX-|LTAI/,
    pattern:
      /(?<![A-Za-z0-9])((?:sk-|[sr]k_(?:live|test)_|gsk_|xai-|pplx-|tvly-|nvapi-|glpat-|github_pat_|pypi-AgE|AIza|ya29\.|GOCSPX-|LTAI)[\w-]{16,}|(?:sk|hf|r8|gh[pousr]|ntn|whsec)_[A-Za-z0-9]{20,})/g,
    accepts: (value) =>
      /[A-Za-z0-9]{12}/.test(value)
        ? isNotProse(value) || value.length > 30
        : /[A-Z].*\d|\d.*[A-Z]/.test(value.slice(0, 64)),
  },
  {
    kind: "token",
    hint: /eyJ/,
    pattern: /(?<![\w-])(eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)/g,
  },
  {
    // Telegram bots; in a URL, the token follows "bot" with no break.
    kind: "token",
    hint: /\d:[\w-]{34}/,
    pattern: /(?<!\d)(\d{8,10}:(?:AA[\w-]{32,40}|[\w-]{35}))(?![\w-])/g,
  },
  {
    // Discord's and Feishu's bots.
    kind: "token",
    hint: /hooks?\//,
    pattern: /(?:discord(?:app)?\.com\/api\/webhooks\/\d+|\/open-apis\/bot\/v\d\/hook)\/([\w-]{30,})/g,
  },
  {
    // A key or signature in a link. It may only name a public document, so it is no reason to refuse a skill.
    kind: "key",
    hint: /[?&](?:key|appid|sig|(?:x-\w+-)?signature)=/i,
    pattern: /[?&](?:key|appid|sig|(?:x-\w+-)?signature)=([\w%+-]{20,})/gi,
    accepts: looksGenerated,
    looksReal: () => false,
  },
  {
    kind: "token",
    hint: /bearer |basic /i,
    pattern: /(?:bearer|authorization\W{1,6}basic) {1,3}([\w.~+/-]{7,}[\w+/-]=*)/gi,
    accepts: (value) => !isReference(value) && (isNotProse(value) || value.length >= 24),
    looksReal: (value) => value.length >= 20 && looksGenerated(value),
  },
  {
    kind: "password",
    hint: /@/,
    pattern: /(?::\/\/|:\\\/\\\/)[^\s/:@"'\\]{0,100}:([^\s/"'\\]{1,200})(?=@[\w[])/g,
    accepts: (value) => !isReference(value),
    looksReal: looksLikeRealPassword,
  },
  {
    kind: "password",
    hint: /curl /,
    pattern: /\s(?:-u|--user) \\?["']?[^\s:"'\\]{1,100}:([^\s"'\\`]{1,200})/g,
    accepts: (value) => !isReference(value),
    looksReal: looksLikeRealPassword,
  },
  {
    kind: "password",
    hint: /mysql|sshpass|<password>/,
    pattern:
      /(?:\bmysql\w* [^\n|;&]{0,200}?(?<= )-p\\?["']?|\bsshpass -p ?\\?["']?|<password>(?=[^\s<]+<\/))([^\s"'\\`<]{1,200})/g,
    accepts: (value) => !isReference(value),
    looksReal: looksLikeRealPassword,
  },
];

const ANY_HINT = new RegExp(SHAPES.map(({ hint }) => hint.source).join("|"), "i");

/** Secrets that their own format gives away. */
export function shapedSecrets(text: string): Secret[] {
  const secrets = vendorKeyRanges(text).map(
    ([start, end]): Secret => ({ start, end, kind: "key", looksReal: looksGenerated(text.slice(start, end)) }),
  );
  if (!ANY_HINT.test(text)) return secrets;
  for (const { kind, hint, pattern, accepts, looksReal = looksGenerated } of SHAPES) {
    if (!hint.test(text)) continue;
    for (const match of text.matchAll(pattern)) {
      const value = match[1] ?? "";
      const end = match.index + match[0].length;
      if (accepts?.(value) ?? true) secrets.push({ start: end - value.length, end, kind, looksReal: looksReal(value) });
    }
  }
  return secrets;
}
