import { expect, it } from "vitest";
import { ProviderError } from "../../src/core/errors.ts";
import { workspaceAt } from "../../src/core/workspace.ts";
import { readJournal } from "../../src/memory/journal.ts";
import { unfinishedEvent } from "../../src/pipeline/experience.ts";
import { tempFolder } from "../support/folders.ts";

it.each([
  [{ evalSource: "synthetic" }, "ProviderError: Refused: my words"],
  [{ evalSource: "synthetic", privateGoal: true }, "ProviderError"],
  [{ evalSource: "sessiondb" }, "ProviderError"],
])("keeps a provider's message in the journal only when it can quote no conversation: %o", (settings, why) => {
  const plan = { settings, skill: {}, intent: {}, models: {} };
  expect(unfinishedEvent(plan, new ProviderError("Refused: my words"), false)).toMatchObject({ why });
});

it("the failure event of version 0.2.0 reads as an unfinished run that counts against its text", async () => {
  const event = { format: 1, at: "2026-01-01T00:00:00.000Z", skill: "notes", path: "/notes/SKILL.md", baseline: "b" };
  const root = tempFolder({ "evolution/journal.jsonl": `${JSON.stringify({ ...event, type: "failure" })}\n` });
  expect(await readJournal(workspaceAt(root))).toMatchObject([{ type: "unfinished", skill: "notes", baseline: "b" }]);
});
