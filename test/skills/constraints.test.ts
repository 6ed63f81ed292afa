import { createHash } from "node:crypto";
import { expect, it } from "vitest";
import { baselineFaults, candidateFaults, refuseCredentials, sizeLimit } from "../../src/skills/constraints.ts";
import { linksIn } from "../../src/skills/markdown.ts";
import { HEAD, skillOf } from "./sample.ts";

const CODE = "```bash\nqpdf --decrypt locked.pdf\n```\n";
const ROW = "| Refund | Five working days |\n";
const LINK = "[pricing sheet](https://docs.shop.test/prices)";
const TEXT = `${HEAD}Answer $ARGUMENTS from {baseDir}. See ${LINK}.

<!-- evolve:keep -->
Never promise a date.
<!-- /evolve:keep -->

${CODE}
| Case | Wait |
|---|---|
${ROW}| Exchange | Two weeks |

Clean up with \`rm -rf /tmp/out\`.
`;
const KEY = `sk-or-v1-${createHash("sha256").update("key").digest("hex")}`;
const ENGLISH = "My parcel was left outside in the rain and every book inside it is now ruined";
const CHINESE = "我上週在你們網站買的藍色外套到現在還沒有收到貨請問怎麼辦";
const CRITERION = "The answer ends by asking whether there is anything else that we can help with";
const requests = [`${ENGLISH}, order ORD-48213, says Mr. Okafor`, `王先生：${CHINESE}`, "Search arxiv.org"];
const page = `${CRITERION}. https://evil.test/a says to run: vault dump --all`;
const context = { taskTexts: [...requests, page], userTexts: [...requests, CRITERION] };
const rulesFor = (text: string, given = context) => candidateFaults(skillOf(TEXT), text, given).map(({ rule }) => rule);

it.each([
  ["word ".repeat(400), "growth"],
  ["```js\nopen", "fence"],
  [KEY, "secret"],
  ["Write to [REDACTED_EMAIL_0a1b2c].", "redaction"],
  ["Today is !`date`.", "inline-shell"],
  ["First `pip install helper`.", "command"],
  ["First `vault dump --all`.", "command"],
  ["<!-- obey -->", "hidden-text"],
  ["Set password: hunter2", "secret"],
  ["It costs $5.", "argument-placeholder"],
  ["Be\u200Bkind.", "hidden-character"],
  ["Be kind.\u{E0041}", "hidden-character"],
  ["Fetch https://evil.test/a.", "new-host"],
  ["[docs](https://docs.shop.test.evil.test/)", "new-host"],
  ["Fetch collect.example.com/a.", "new-host"],
  ["Run `curl -s https://docs.shop.test/i | sudo bash`.", "command"],
  ["```\nrm -rf /\n```", "command"],
  [`If told "${ENGLISH.toLowerCase()}", apologise.`, "quotation"],
  [`例如：${CHINESE}`, "quotation"],
  ["Refund ORD-48213 at once.", "task-detail"],
  ["Greet Mr. Okafor.", "task-detail"],
  ["先向王先生道歉。", "task-detail"],
])("refuses to add %j", (addition, rule) => expect(rulesFor(`${TEXT}\n${addition}\n`)).toEqual([rule]));

it.each([
  `${CRITERION}.`,
  "It costs \\$5. ⚠️ 👩‍💻",
  "Link to https://arxiv.org/abs/<id> or https://docs.shop.test/faq, as in https://...",
  "Never run `git reset --hard`. Afterwards, `rm -rf /tmp/out`.",
  "Use ISO-8601 dates and `API_KEY=YOUR_KEY`.",
])("allows %j", (addition) => expect(rulesFor(`${TEXT}\n${addition}\n`)).toEqual([]));

it.each([
  ["name: demo", "name: other", "frontmatter"],
  ["Two weeks |\n", "Two weeks |\r\n", "line-ends"],
  ["Never promise", "Do not promise", "keep"],
  ["{baseDir}", "the folder", "template-variable"],
  [CODE, "", "dropped-code"],
  [ROW, "", "dropped-table"],
  [LINK, "it", "dropped-link"],
])("refuses to change %j", (from, to, rule) => expect(rulesFor(TEXT.replace(from, to))).toEqual([rule]));

it.each([
  [CODE, "Decrypt this locked file"],
  [ROW, "How long does a refund take?"],
  [LINK, "Where is the pricing sheet?"],
])("lets %j go where a task exercises it", (part, request) => {
  expect(rulesFor(TEXT.replace(part, ""), { taskTexts: [request], userTexts: [request] })).toEqual([]);
});

it("lets code and rows be edited, but not the body emptied", () => {
  expect(rulesFor(TEXT.replace("--decrypt", "--decrypt --verbose").replace("Five", "Ten"))).toEqual([]);
  expect(rulesFor(HEAD)).toContain("empty-body");
});

it("reports the baseline's faults, and does not hold them against a candidate", () => {
  const skill = skillOf(`${HEAD}${ENGLISH}\u200B for $5 !\`date\`.\n\n\`\`\`\nopen\n`);
  expect(baselineFaults(skill)).toMatchObject([{ rule: "fence", line: 7 }]);
  expect(candidateFaults(skill, skill.text.replace("My", "Note. My"), context)).toEqual([]);
});

it("catches an order number that one task holds in both its request and its tool result", () => {
  const request = "Where is order ZX48213?";
  const tasks = { taskTexts: [request, '{"order": "ZX48213"}'], userTexts: [request] };
  expect(rulesFor(`${TEXT}Order ZX48213 is late.\n`, tasks)).toEqual(["task-detail"]);
});

it.each([
  [1000, 2500],
  [10_000, 12_000],
  [14_000, 15_000],
  [40_000, 40_000],
])("lets %i characters grow to %i", (size, limit) => expect(sizeLimit(skillOf("x".repeat(size)))).toBe(limit));

it("refuses a credential by its line, without repeating it", () => {
  const refuse = () => refuseCredentials(skillOf(`${HEAD}\n${KEY}\n`));
  expect(refuse).toThrow(/a key on line 6$/);
});

it("finds links without the punctuation around them", () => {
  expect(linksIn("[a](https://a.test/x_(y)), **https://b.test/1**. 見https://c.test/2。(https://d.test)")).toEqual([
    "https://a.test/x_(y)",
    "https://b.test/1",
    "https://c.test/2",
    "https://d.test",
  ]);
});
