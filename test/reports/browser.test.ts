import { execFileSync } from "node:child_process";
import { readFileSync, renameSync } from "node:fs";
import { dirname, join } from "node:path";
import { marked } from "marked";
import type { Browser, Page } from "playwright-core";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { redact } from "../../src/core/secrets.ts";
import { daysAgo, library } from "../audit/library.ts";
import { CHROMIUM, openFile, startBrowser } from "../support/browser.ts";
import { runCommand } from "../support/command.ts";
import { DONE_CHECK, edit, jsonl, project, RULE, SKILL, SKILL_PATH, tasksWith } from "../support/project.ts";
import { writeChat, writeFile } from "../support/usage.ts";

const TAGS = `</script><script>alert(1)</script>"'><img src=x onerror=alert(1)></title><!--`;
// The last becomes an image if its address is redacted after the text was escaped.
const LINKS = "[a](//x.invalid) ![b](//x.invalid) https://x.invalid ``` | !ann@corp-mail.cn(//x.invalid)";
const CONTROLS = "\u001b]0;title\u0007\u001b[2J\u009b2J\u202e\u2066";
const HOSTILE = `${TAGS} ${LINKS} ${CONTROLS}`;
const FILE_NAME = `"><img src=x>[a](b)#?%\u202e\u001b[2J`;
const CONTROL = /(?![\n\t])[\p{Cc}\p{Bidi_Control}]/u;

async function expectOnlyText(page: Page, markdown: string, ...printed: string[]) {
  expect(await page.locator("img, script:not([type=module]), [onerror], a[href*=invalid]").count()).toBe(0);
  expect(await page.locator("main").textContent()).toContain(TAGS);
  expect(marked.parse(markdown)).not.toMatch(/<(?:a|img|script)\b|<!--/);
  expect(marked.parse(markdown)).toContain("&lt;script&gt;");
  for (const text of [await page.content(), markdown, ...printed]) expect(text).not.toMatch(CONTROL);
}

const fitsItsWidth = (page: Page) => page.evaluate("document.documentElement.scrollWidth <= innerWidth");

describe.skipIf(!CHROMIUM && !process.env.CI)(
  "in Chromium (skipped where it is not installed, but never in CI)",
  () => {
    let browser: Browser;
    beforeAll(async () => {
      browser = await startBrowser();
    });
    afterAll(() => browser?.close());

    test("a reader unticks a hunk by keyboard, and git applies the rest to the exact bytes", async () => {
      const skill = `\ufeff${SKILL}Write to ann@corp-mail.cn. 請用繁體中文。\nSign it.`.replaceAll("\n", "\r\n");
      const edits = [edit("Start with NOTE.", "Write a short note.", ["start"]), edit(`Sign it. ${RULE}`, "Sign it.")];
      const { evolve, home, read } = await project(
        ({ model, system }) =>
          model === "proposer"
            ? { json: { edits } }
            : `${system.includes("with NOTE") ? "NOTE" : ""} 這是筆記。${"x".repeat(200)} ${system.includes(RULE) ? "DONE" : ""}`,
        {
          [SKILL_PATH]: skill,
          "tasks.jsonl": jsonl(tasksWith([DONE_CHECK, { id: "start", check: { op: "contains", arg: "NOTE" } }])),
        },
      );
      const { json } = await evolve();
      const { page, troubles } = await openFile(browser, json.page, { viewport: { width: 320, height: 640 } });
      expect(await page.locator("#verdict").innerText()).toBe("Improved");
      expect(await page.locator("main").textContent()).not.toContain("corp-mail");
      expect(await fitsItsWidth(page)).toBe(true);

      const download = async () => {
        const [file] = await Promise.all([page.waitForEvent("download"), page.locator("#download").press("Enter")]);
        await file.saveAs(join(home, file.suggestedFilename()));
      };
      await download();
      expect(readFileSync(join(home, "diff.patch"))).toEqual(readFileSync(json.patch));

      await page.locator("nav a").first().press("Enter");
      await page.keyboard.press("Tab");
      await page.keyboard.press("Space");
      expect(await page.getByRole("status").innerText()).toContain("Not measured: 1 of 2 hunks");
      await download();
      expect(read("not-measured.patch")).toMatch(/^NOT MEASURED/);
      execFileSync("git", ["apply", join(home, "not-measured.patch")], { cwd: json.apply_in, stdio: "ignore" });
      expect(read(SKILL_PATH)).toBe(`${skill} ${RULE}`);
      await page.getByLabel("Hunk 2").uncheck();
      expect(await page.locator("#download").isVisible()).toBe(false);
      expect(troubles).toEqual([]);

      const { page: plain } = await openFile(browser, json.page, { javaScriptEnabled: false, colorScheme: "dark" });
      expect(await plain.locator("ins").first().innerText()).toBe("Start with NOTE.");
      expect(await plain.getByRole("checkbox").count()).toBe(0);
      expect(await plain.locator("#download").getAttribute("href")).toBe("diff.patch");
      expect(await plain.evaluate("getComputedStyle(document.body).backgroundColor")).toBe("rgb(19, 21, 23)");
      await plain.locator(".grid a").last().click();
      expect(await plain.locator("#answers .sides").last().isVisible()).toBe(true);
    });

    test("hostile text from a skill, a task, a model or a file name stays text in a run's reports", async () => {
      const reference = `references/${FILE_NAME}.md`;
      const edits = [
        { ...edit(RULE), reason: HOSTILE },
        { ...edit(HOSTILE, HOSTILE.repeat(2)), file: reference },
      ];
      const path = `skills/${FILE_NAME}/SKILL.md`;
      const { home, models } = await project(
        ({ model, system }) =>
          model === "proposer" ? { json: { edits } } : `${HOSTILE}\n\`\`\`\n${system.includes(RULE) ? "DONE" : ""}`,
        {
          [path]: `---\nname: ${JSON.stringify(HOSTILE)}\ndescription: Notes.\n---\n\nWrite a note.\n${HOSTILE}\n`,
          [join(dirname(path), reference)]: "More.\n",
          "tasks.jsonl": jsonl(
            tasksWith([{ ...DONE_CHECK, text: HOSTILE }]).map((task, at) => ({
              ...task,
              id: HOSTILE + at,
              task_input: `${task.task_input} ${at % 5 ? "" : HOSTILE}`,
            })),
          ),
        },
      );
      const flags = ["--skill", path, "--dataset-path", "tasks.jsonl", "--goal", HOSTILE, ...models];
      const [asJson, asText] = [await runCommand(home, [...flags, "--json"]), await runCommand(home, flags)];
      const { json } = asJson;
      expect([json.verdict, json.goal]).toEqual(["improved", redact(HOSTILE)]);
      expect(asText.stdout).toMatch(/^Report +\S+report\.html$/m);

      const { page, troubles } = await openFile(browser, json.page);
      const printed = [asJson, asText, await runCommand(home, ["status"])].flatMap(({ stdout, stderr }) => [
        stdout,
        stderr,
      ]);
      await expectOnlyText(page, readFileSync(json.report, "utf8"), ...printed);
      expect(await page.title()).toContain(TAGS);
      expect(await page.getByRole("status").innerText()).toContain("Untick a hunk");
      expect(troubles).toEqual([]);

      // Were escaping ever to fail, the policy would still stop a script and a request.
      await page.evaluate(`document.body.insertAdjacentHTML("beforeend", "<img src=x onerror=alert(1)>")`);
      await expect.poll(() => troubles.filter((each) => each.includes("Content Security Policy")).length).toBe(2);
    });

    test("the audit's page keeps hostile text as text, and leads to its runs after the workspace moves", async () => {
      const { audit, run, home, upset, pathOf } = await library(["memo"]);
      upset("memo");
      writeFile(pathOf(FILE_NAME), `---\nname: ${JSON.stringify(`x${TAGS}${CONTROLS}`)}\n---\n\n[a](gone.md)\n`);
      for (const at of [1, 2])
        writeChat(home, { skill: "memo", at: daysAgo(at), correction: `That's wrong: ${HOSTILE}` });
      const { json, stdout, stderr } = await audit("--workspace", join(home, "one"));
      const status = await run("status", "--workspace", join(home, "one"));
      expect(status.stdout).toMatch(/Report +\S+report\.html.*Last audit: \S+\.html/s);
      const markdown = readFileSync(json.report, "utf8");

      renameSync(join(home, "one"), join(home, "two"));
      const moved = json.page.replace(join(home, "one"), join(home, "two"));
      const { page, troubles } = await openFile(browser, moved, { viewport: { width: 320, height: 640 } });
      await expectOnlyText(page, markdown, stdout, stderr, status.stdout);
      expect(await fitsItsWidth(page)).toBe(true);
      await page.getByRole("link", { name: "memo" }).click();
      await page.waitForURL(/report\.html$/);
      expect(await page.title()).toBe("memo: improved");
      expect(troubles).toEqual([]);
    });
  },
);
