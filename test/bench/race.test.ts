import { describe, expect, it } from "vitest";
import { rivalsReach, targetOf, wholeRunsReach } from "../../bench/race/level.ts";
import { Meter } from "../../bench/race/meter.ts";
import { replyToRival } from "../../bench/sim/rival-roles.ts";
import { reply } from "../../bench/sim/roles.ts";
import { World } from "../../bench/sim/world.ts";

describe("the meter", () => {
  // A request's sample is its number of tokens, and each token takes a second.
  const model = async ({ sample }) => ({ usage: { calls: 1, promptTokens: Number(sample), completionTokens: 0 } });
  const meterWith = (concurrency) =>
    new Meter({ models: { eval: model }, concurrency, latency: (usage) => usage.promptTokens });
  const call = (meter, tokens) => meter.call("eval", { sample: String(tokens) }).reply;

  it("adds the time of calls that wait for each other, and not of those that overlap", async () => {
    const meter = meterWith(8);
    await Promise.all([call(meter, 10), call(meter, 3).then(() => call(meter, 4))]);
    await call(meter, 5);
    expect(meter.spent).toEqual({ calls: 4, tokens: 22, seconds: 15, dollars: expect.closeTo(2.2e-6, 9) });
  });

  it("queues calls past the limit, and charges a repeat nothing", async () => {
    const meter = meterWith(2);
    await Promise.all([4, 5, 6, 6].map((tokens) => call(meter, tokens)));
    expect(meter.spent).toEqual({ calls: 3, tokens: 15, seconds: 10, dollars: expect.closeTo(1.5e-6, 9) });
  });
});

describe("the gain where the best rival levels off", () => {
  const run = (total, ...steps) => ({
    search: { tokens: total },
    points: [[0, 0], ...steps].map(([tokens, gain]) => ({ tokens, gain })),
  });
  const rivals = {
    steady: [run(900, [100, 0.5], [400, 0.8]), run(900, [200, 0.8])],
    // It passes the target on the way to a worse result.
    quick: [run(900, [50, 0.9], [500, 0.2]), run(100, [100, 0.7])],
  };

  it("is set by the best final gain, and priced by whichever rival gets there first", () => {
    expect(targetOf(rivals)).toBeCloseTo(0.76);
    expect(rivalsReach(rivals, "tokens", 0.76)).toMatchObject({ name: "quick", cost: 100 });
    expect(rivalsReach({ steady: rivals.steady }, "tokens", 0.76).cost).toBe(400);
  });

  it("charges us a whole run, and gives no credit for a near miss", () => {
    const ours = { short: [run(10, [10, 0.75])], long: [run(60, [30, 0.8])] };
    expect(wholeRunsReach(ours, "tokens", 0.76)).toEqual({ name: "long", cost: 60 });
    expect(wholeRunsReach(ours, "tokens", 0.81).cost).toBe(Number.POSITIVE_INFINITY);
  });
});

it("gives every optimizer the same lines for the same failures and the same draw", () => {
  const world = new World({}, 3);
  const missed = world.conventions.slice(3);
  const failures = missed.map((name) => `Failed ${name}: It does not follow ${name}.`).join("\n");
  const criteria = missed.map((name) => `- ${name} (failed 2 of 2): The answer follows ${name}`).join("\n");
  const skill = "<skill>\nWrite.\n</skill>";
  const replies = [
    reply(world, { user: `${skill}\n<failingCriteria>\n${criteria}\n</failingCriteria>`, fields: { edits: {} } }, 1),
    ...[
      `I provided an assistant\n\`\`\`\nWrite.\n\`\`\`\n${failures}`,
      `You are SkillOpt's optimizer: at most 9 bounded edits\n# Current skill\nWrite.\n# Exact criteria\n${failures}`,
      `${skill}\n<failures>\n${failures}\n</failures>`,
    ].map((prompt) => replyToRival(world, prompt, 1)),
  ];
  const [ours, ...theirs] = replies.map((text) => text.match(/(Always|Keep|Stress) .*? explains/g));
  expect(ours).toHaveLength(9);
  expect(theirs).toEqual([ours, ours, ours]);
});
