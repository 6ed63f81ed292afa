// Tests two versions of a skill with your own runner and scorer. It needs no key: node examples/library.mjs [workspace]
import { fileURLToPath } from "node:url";
import { compare } from "evolve-skill";

const skill = fileURLToPath(new URL("commit-message", import.meta.url));

const result = await compare({
  a: "none",
  b: skill,
  evalSource: "golden",
  workspace: process.argv[2],
  signal: AbortSignal.timeout(60_000),
  onEvent: (event) => event.type === "stage" && console.error(event.detail),
  // Call your own agent here. This one only knows that a skill means a prefix.
  runner: ({ skill, task }) => (skill ? "chore: update the code" : `Here is a message for: ${task.task_input}`),
});

console.log(result.summary);
