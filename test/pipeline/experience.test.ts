import { expect, it } from "vitest";
import { ProviderError } from "../../src/core/errors.ts";
import { unfinishedEvent } from "../../src/pipeline/experience.ts";

it.each([
  [{ evalSource: "synthetic" }, "ProviderError: Refused: my words"],
  [{ evalSource: "synthetic", privateGoal: true }, "ProviderError"],
  [{ evalSource: "sessiondb" }, "ProviderError"],
])("keeps a provider's message in the journal only when it can quote no conversation: %o", (settings, why) => {
  const plan = { settings, skill: {}, intent: {}, models: {} };
  expect(unfinishedEvent(plan, new ProviderError("Refused: my words"), false)).toMatchObject({ why });
});
