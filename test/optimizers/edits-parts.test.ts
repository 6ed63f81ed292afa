import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { Briefs, callsFor, triesFor } from "../../src/optimizers/edits/briefs.ts";
import { Causes } from "../../src/optimizers/edits/causes.ts";
import { average, zeros } from "../../src/optimizers/edits/draws.ts";
import { drawPosterior } from "../../src/optimizers/edits/sampler.ts";
import { trimsOf } from "../../src/optimizers/edits/trims.ts";
import { failuresIn } from "../../src/optimizers/feedback.ts";

const taskWith = (id, criteria) => ({ id, task_input: id, criteria: criteria.map((id) => ({ id, text: id })) });

describe("a round's calls", () => {
  const failing = (criteria, at) => ({
    task: taskWith(`t${at}`, criteria),
    grades: criteria.map((criterion) => ({ criterion, met: false })),
  });

  it("are more for many failures, and are divided only beside a short skill", () => {
    expect([1, 3, 4, 8, 24].map(triesFor)).toEqual([2, 2, 3, 4, 4]);
    expect([400, 4000, 12_000].map((length) => callsFor(9, "x".repeat(length)))).toEqual([3, 2, 1]);
  });

  it("ask about each failure once a try, each with an answer that failed", () => {
    const answers = fc.array(fc.subarray([..."abcdefghijkl"], { minLength: 1 }), { minLength: 1, maxLength: 10 });
    fc.assert(
      fc.property(answers, (each) => {
        const failures = failuresIn(each.map(failing));
        const shares = new Briefs().sharesOf(failures, callsFor(failures.length, "Short."), "Short.");
        const ids = (some) => some.map(({ criterion }) => criterion).sort();
        expect(ids(shares.flatMap((share) => share.failures))).toEqual(ids(failures));
        for (const share of shares) expect(share.failures.flatMap(({ failed }) => failed)).toContain(share.examples[0]);
      }),
      { seed: 1 },
    );
  });

  it("show each try other answers, and more of them beside a long skill", () => {
    const failures = failuresIn([["a"], ["a"], ["a"], ["a"]].map(failing));
    const briefs = new Briefs();
    const shown = (skill) => briefs.sharesOf(failures, 1, skill)[0].examples.map(({ task }) => task.id);
    expect([shown("Short."), shown("Short."), shown("Long. ".repeat(2000))]).toEqual([["t0"], ["t1"], ["t2", "t3"]]);
  });
});

describe("causes", () => {
  const edit = (reason, ...fixes) => ({ find: "", replace: reason, reason, fixes });
  const causesOf = (...replies) => {
    const causes = new Causes(["one", "two", "three", "four", "five", "six"].map((id) => taskWith(id, [id, "shared"])));
    for (const reply of replies) causes.read(reply);
    return causes;
  };

  it("are one for edits of different replies with the same claims and reason", () => {
    const [units, links] = [edit("Wrong units", "one", "two"), edit("No link", "one", "two")];
    const [moreLinks, moreUnits] = [
      edit("A link is missing", "one", "two"),
      edit("The units are wrong", "one", "two", "three"),
    ];
    const causes = causesOf([units, links], [moreLinks, moreUnits]);
    expect([moreUnits, moreLinks].map((it) => causes.claimedBy(it))).toEqual(
      [units, links].map((it) => causes.claimedBy(it)),
    );
    expect(["one", "two", "three"].map((id) => causes.behind(id).length)).toEqual([2, 2, 1]);
  });

  it("differ within one reply, and leave shared and unclaimed criteria as they are", () => {
    const reply = [edit("Too long", "one", "shared"), edit("Too long", "one")];
    const causes = causesOf(reply);
    expect(causes.behind("one")).toHaveLength(2);
    expect([causes.behind("shared"), causes.behind("two")]).toEqual([["shared"], ["two"]]);
    expect(causes.claimedBy(reply[0])).toEqual(["shared", causes.behind("one")[0]]);
  });

  it("are not read from an edit that gives no reason, or claims most tasks", () => {
    const reply = [edit("", "one"), edit("All wrong", "one", "two", "three", "four")];
    const causes = causesOf(reply);
    expect([causes.behind("one"), causes.claimedBy(reply[0])]).toEqual([["one"], ["one"]]);
  });

  it("are blamed for a joint failure only where they do not pass alone", () => {
    const [sound, faulty] = [[], []];
    const seen = (met, ...causes) => ({ met, parts: causes.map((own) => own[own.push({ met, logit: 0 }) - 1]) });
    const outcomes = [0, 1, 2, 3].flatMap(() => [
      seen(true, sound),
      seen(false, sound, faulty),
      seen(false, sound, faulty),
    ]);
    const terms = [sound, faulty].map((observations) => ({ observations, role: 0, level: 0, draws: zeros() }));
    const kinds = [{ weight: 1, priors: [Float64Array.of(0.5, 0.5)] }];
    drawPosterior([[{ levels: Float64Array.of(-3, 3), kinds, terms }]], outcomes);
    expect(terms.map(({ draws }) => Math.round(average(draws)))).toEqual([3, -3]);
  });
});

it("offers to take out only the list items that an edit added beside others", () => {
  const trimmed = (find, replace) => trimsOf({ find, replace }).map((trim) => trim.find);
  expect(trimmed("- Old", "- Old\n- One\n* Two")).toEqual(["- One\n", "* Two\n"]);
  expect([trimmed("- Old", "- Old\n- One"), trimmed("", "1. First\n2. Second")]).toEqual([[], []]);
});
