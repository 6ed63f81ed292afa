const NON_ASCII = /[^\p{ASCII}]/gu;

/** A rough count for estimates: about four ASCII characters a token, and one token for any other character. */
export function estimateTokens(text: string): number {
  const ascii = text.replace(NON_ASCII, "").length;
  return Math.ceil(ascii / 4) + text.length - ascii;
}
