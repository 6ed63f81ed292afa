import { Lexer, type Token, type TokensList } from "marked";

const MAX_NESTING = 20;

/** Each quote, list or emphasis within another is a recursive call, so what lies deeper is left as plain text. */
class ShallowLexer extends Lexer {
  private depth = 0;

  override blockTokens(source: string, tokens: Token[] = [], isClipped?: boolean): TokensList {
    return this.descend(source, tokens, () => super.blockTokens(source, tokens, isClipped)) as TokensList;
  }

  override inlineTokens(source: string, tokens: Token[] = []): Token[] {
    return this.descend(source, tokens, () => super.inlineTokens(source, tokens));
  }

  private descend(source: string, tokens: Token[], read: () => unknown): Token[] {
    if (++this.depth > MAX_NESTING) tokens.push({ type: "text", raw: source, text: source });
    else read();
    this.depth--;
    return tokens;
  }
}

/** The top-level blocks of Markdown with LF line ends. Their inline text is not parsed. */
export const blocksOf = (markdown: string, { gfm } = { gfm: true }): Token[] =>
  new ShallowLexer({ gfm }).blockTokens(markdown);

export const inlinesOf = (prose: string): Token[] => new ShallowLexer({ gfm: false }).inlineTokens(prose);
