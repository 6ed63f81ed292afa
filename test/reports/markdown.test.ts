import fc from "fast-check";
import { marked } from "marked";
import { expect, it } from "vitest";
import { fenced, plain, table } from "../../src/reports/markdown.ts";

const PIECES = [
  "<script>",
  "![a](http://b.example/c)",
  "[x]",
  "(y)",
  "http://a.example",
  "www.a.example",
  "`",
  "```",
  "|",
  "\\",
  "\n",
  "\n\n# ",
  "**",
  "_",
  "&amp;",
  "\u001b[2J",
  "\u202e",
  "中文",
  " ",
  "a",
];
const hostile = fc.array(fc.constantFrom(...PIECES), { maxLength: 12 }).map((pieces) => pieces.join(""));
const tagsIn = (markdown) => marked.parse(markdown).match(/<\w+/g);

it("keeps anyone's text as text in a table cell and in a fence", () => {
  fc.assert(
    fc.property(hostile, (text) => {
      expect(tagsIn(table(["a", "b"], [[plain(text), "end"]]))).toEqual(tagsIn(table(["a", "b"], [["x", "end"]])));
      expect(marked.parse(table(["a", "b"], [[plain(text), "end"]]))).toContain("<td>end</td>");
      expect(tagsIn(fenced(text))).toEqual(["<pre", "<code"]);
      for (const control of ["\u001b", "\u202e"]) expect(plain(text) + fenced(text)).not.toContain(control);
    }),
    { seed: 1, numRuns: 300 },
  );
});
