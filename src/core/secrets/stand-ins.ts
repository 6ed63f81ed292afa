const VARIABLE = /^(?:\$[{(]|\$[A-Z_][A-Z0-9_]*$|\$[a-z_]+$|\$env:|\{\{|\{\w+\}?$|<[\p{L} _-]+>?$|%\w+%$|%s$|op:\/\/)/u;
const CONSTANT_NAME = /^[A-Z]+(?:_[A-Z0-9]+)+$/;
const CODE =
  /^(?:os|process|self|this|env|config|settings|args|secrets|req|request|options)\.[A-Za-z_.]+(?:$|[[(])|^[A-Za-z_.]+[[(]/;
const BLANKED = /^[\W_xX]*$|\[?REDACTED|\.{3}|…|\*{3}|^your[\W_]|^你的|^您的/;
const EXAMPLE_WORD =
  /x{4}|(.)\1{7}|your|example|placeholder|change.?me|replace|dummy|sample|fake|[_-]here$|[_-]test[_-]/i;
const COUNTING = /abcdef|123456|abc123/i;
/** Documentation counts "abc123" in short values; in one as long as a real key, that proves nothing. */
const FULL_KEY_LENGTH = 40;

/** Names a value, or blanks it out, without giving it. */
export function isReference(value: string): boolean {
  return VARIABLE.test(value) || CONSTANT_NAME.test(value) || CODE.test(value) || BLANKED.test(value);
}

/** Could have come from a key generator, as opposed to the author of a manual. */
export function looksGenerated(value: string): boolean {
  if (isReference(value) || EXAMPLE_WORD.test(value)) return false;
  if (value.length < FULL_KEY_LENGTH && COUNTING.test(value)) return false;
  return /\d/.test(value) ? /[A-Za-z]/.test(value) : /^[A-Z]{20}$|(?:[a-z][A-Z].*){5}/.test(value.slice(0, 64));
}

export function looksLikeRealPassword(value: string): boolean {
  return value.length >= 8 && looksGenerated(value) && !/\s|p[a@]ss|secret|test|demo|admin/i.test(value);
}
