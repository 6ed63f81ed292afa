import { Lexer, type MarkedToken, type Token, type Tokens } from "marked";
import { type Content, html, langOf, type Markup, passage, verbatim } from "./markup.ts";

/** A column of these is set to the right. */
const FIGURE = /^(?:[-+$]?\d(?:[\d.,%:()+ -]|to|of|s$)*|unknown|not measured|)$/;

function tableOf({ header, rows }: Tokens.Table): Markup {
  const kinds = header.map(
    (_, column) => rows.every((row) => FIGURE.test(row[column]?.text ?? "")) && html` class="figure"`,
  );
  const head = header.map(({ tokens }, column) => html`<th scope="col"${kinds[column]}>${render(tokens)}</th>`);
  const cell = ({ text, tokens }: Tokens.TableCell, column: number): Markup =>
    html`<td${kinds[column]}${langOf(text)}>${render(tokens)}</td>`;
  return html`<div class="scroll" tabindex="0"><table>
    <thead><tr>${head}</tr></thead>
    <tbody>${rows.map((row) => html`<tr>${row.map(cell)}</tr>`)}</tbody>
  </table></div>`;
}

function element(token: MarkedToken): Content {
  switch (token.type) {
    case "heading":
      return html`<h${token.depth}${langOf(token.text)}>${render(token.tokens)}</h${token.depth}>`;
    case "paragraph":
      return html`<p${langOf(token.text)}>${render(token.tokens)}</p>`;
    case "list":
      return html`<ul>${token.items.map((item) => html`<li${langOf(item.text)}>${render(item.tokens)}</li>`)}</ul>`;
    case "table":
      return tableOf(token);
    case "code":
      return passage(token.text);
    case "strong":
      return html`<strong>${render(token.tokens)}</strong>`;
    case "codespan":
      return html`<code>${verbatim(token.text)}</code>`;
    case "text":
      return token.tokens ? render(token.tokens) : verbatim(token.text);
    case "escape":
      return verbatim(token.text);
    default:
      return verbatim(token.raw);
  }
}

const render = (tokens: Token[]): Content[] => tokens.map((token) => element(token as MarkedToken));

/**
 * Blocks of a Markdown report, whose text is redacted already, so that a page says the same in the same words.
 * Only the elements that reports use are made: a link, an image or a tag would stay text.
 */
export const fromMarkdown = (blocks: string[]): Content[] => render(Lexer.lex(blocks.filter(Boolean).join("\n\n")));
