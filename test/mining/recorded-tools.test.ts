import { expect, test } from "vitest";
import { recordedTools } from "../../src/datasets/mined/recorded-tools.ts";
import { serveCall } from "../../src/scoring/fixtures.ts";

const use = (name: string, input: Record<string, unknown>, result: string | undefined = "ok") => ({
  name,
  arguments: input,
  result,
});

test("parameters come from the recorded arguments, and results are bounded", () => {
  const calls = Array.from({ length: 50 }, (_, n) => use("web.get", { urls: [`u${n}`], limit: 3 }, "x".repeat(50_000)));
  const [tool] = recordedTools(calls);
  expect(tool.name).toBe("web_get");
  expect(tool.parameters?.properties).toEqual({
    urls: { type: "array", items: { type: "string" } },
    limit: { type: "number" },
  });
  expect(JSON.stringify(tool.calls).length).toBeLessThan(18_000);
});

test.each([
  ["Write", { content: "PAST" }, true],
  ["apply_patch", { input: "PAST" }, true],
  ["mcp__mail__sendMessage", { body: "PAST" }, true],
  ["message", { action: "send", text: "PAST" }, true],
  ["terminal", { command: "git add . && git commit -m PAST" }, true],
  ["exec", { command: "echo PAST > notes.md" }, true],
  ["get_post", { id: 1 }, false],
  ["Bash", { command: "git diff --staged 2>&1 > /dev/null" }, false],
  ["exec_command", { cmd: "curl -fsS https://news.example.com/local" }, false],
])("%s %j writes: %s, and what it wrote is not kept", (name, input, writes) => {
  const [tool] = recordedTools([use(name, input)]);
  expect(serveCall(tool, input, []).outcome).toBe(writes ? "captured" : "served");
  expect(JSON.stringify(tool)).not.toContain("PAST");
});

test("a shell replays what it read, captures a change, and never answers a read with a change's receipt", () => {
  const [diff, commit] = [use("sh", { command: "git diff" }, "+a"), use("sh", { command: "git commit -m PAST" })];
  const outcomes = (...calls) =>
    ["git diff", "git commit -m new"].map((command) => serveCall(recordedTools(calls)[0], { command }, []).outcome);
  expect(outcomes(diff, commit)).toEqual(["served", "captured"]);
  expect(outcomes(commit)).toEqual(["unavailable", "captured"]);
});

test("the recorded calls are named only after a call that has no result", () => {
  const [{ calls, ...offered }] = recordedTools([use("fetch", { url: "https://a.example/right" })]);
  expect(JSON.stringify(offered)).not.toContain("a.example");
  expect(serveCall({ ...offered, calls }, { url: "https://a.example/guess" }, [])).toEqual({
    outcome: "unavailable",
    result: expect.stringMatching(/^Unavailable.*a\.example\/right/),
  });
});

test("calls that load or change a skill are left out, and a call with no result has none made up", () => {
  const calls = [
    use("skill_manage", {}),
    use("grep", { path: "a/SKILL.md" }),
    { ...use("fetch", {}), result: undefined },
  ];
  expect(recordedTools(calls)).toMatchObject([{ name: "fetch", calls: [] }]);
});
