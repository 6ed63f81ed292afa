import { Command } from "commander";
import { UsageError } from "../core/errors.ts";
import { isFields, parseJson } from "../core/json.ts";
import type { HookOptions } from "../pipeline/everyday/hook.ts";
import { examples, workspaceFlag } from "./flags.ts";
import { scanFlag, startScan } from "./scan-now.ts";

const WAIT_MS = 2000;
const LARGEST_PAYLOAD = 64_000_000;

/** What came in time: a caller that leaves the pipe open must not hold up its own turn. */
async function readPayload(): Promise<unknown> {
  const chunks: Buffer[] = [];
  let size = 0;
  const timer = setTimeout(() => process.stdin.destroy(), WAIT_MS);
  process.stdin.on("data", (chunk: Buffer) => {
    size += chunk.length;
    if (size > LARGEST_PAYLOAD) process.stdin.destroy();
    else chunks.push(chunk);
  });
  await new Promise((done) => process.stdin.on("end", done).on("close", done).on("error", done));
  clearTimeout(timer);
  return parseJson(new TextDecoder().decode(Buffer.concat(chunks)));
}

/** Hosts add a hook's standard output to the conversation, so it prints nothing there. */
async function hookAction(flags: HookOptions & { scan?: boolean }): Promise<void> {
  const [payload, { captureCorrection }] = await Promise.all([readPayload(), import("../pipeline/everyday/hook.ts")]);
  if (!isFields(payload)) {
    throw new UsageError("The hook got no JSON object on its standard input.", {
      hint: "An agent runs this command on each prompt. By hand, use evolve-skill record NAME correction.",
    });
  }
  const captured = await captureCorrection(payload, flags);
  if (flags.scan && captured.some(({ urgent }) => urgent)) await startScan(flags.workspace);
}

export function hookCommand(): Command {
  return new Command("hook")
    .description("keep a correction the moment it is typed; an agent's prompt hook runs this")
    .addHelpText("after", examples("hook --scan < payload.json   (init prints the line for your agent)"))
    .option("--skill <name>", "what corrections are about (default: the skill behind the last answer)")
    .addOption(scanFlag())
    .addOption(workspaceFlag())
    .action(hookAction);
}
