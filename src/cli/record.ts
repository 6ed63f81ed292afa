import { readFileSync } from "node:fs";
import { Argument, Command, InvalidArgumentError, Option } from "commander";
import { messageOf } from "../core/errors.ts";
import { configPath } from "../core/workspace.ts";
import type { Recorded, RecordOptions } from "../pipeline/everyday/record.ts";
import { examples, jsonFlag, workspaceFlag } from "./flags.ts";
import { scanFlag, startScan } from "./scan-now.ts";
import { printJson, printLines, printNote } from "./terminal.ts";

const NUMBER = String.raw`(\d+\.?\d*|\.\d+)`;

/** A bare 8 could be out of 10 or out of 100, so it has to say. */
function score(typed: string): number {
  const [, value, outOf, percent] =
    new RegExp(`^${NUMBER}(?:/${NUMBER}|(%))?$`).exec(typed.normalize("NFKC").replaceAll(" ", "")) ?? [];
  const share = Number(value) / Number(outOf ?? (percent ? 100 : 1));
  if (share <= 1) return share;
  throw new InvalidArgumentError("Give a number from 0 to 1, or say the scale: 0.8, 8/10 or 80%.");
}

function seconds(typed: string): number {
  const [, value] = new RegExp(`^${NUMBER} ?[s秒]?$`).exec(typed.normalize("NFKC").trim()) ?? [];
  if (value) return Number(value);
  throw new InvalidArgumentError("Give a number of seconds, such as 42 or 1.5.");
}

/** The YAML reader loads only for a file that can hold thresholds, and a fault in the file costs no record. */
async function thresholdsOf(workspace: string | undefined): Promise<RecordOptions["thresholds"]> {
  const path = configPath(workspace);
  try {
    if (!path || !/^[^#\n]*thresholds|\0/im.test(readFileSync(path, "latin1"))) return undefined;
    return await (await import("./config.ts")).thresholdsIn(path);
  } catch (error) {
    printNote(`The default thresholds were used. ${messageOf(error)}`);
    return undefined;
  }
}

async function recordAction(
  name: string,
  result: Recorded["result"],
  flags: RecordOptions & { json?: boolean; scan?: boolean },
): Promise<void> {
  const { record } = await import("../pipeline/everyday/record.ts");
  const recorded = await record(name, result, { ...flags, thresholds: await thresholdsOf(flags.workspace) });
  if (flags.scan && recorded.high_priority) await startScan(flags.workspace);
  if (flags.json) return printJson(recorded);
  const { cause, genome, high_priority, triggers } = recorded;
  printLines([
    `Recorded a ${result} for ${recorded.name}.${cause ? ` Cause: ${cause}.` : ""}${genome ? ` Genome: ${genome}.` : ""}`,
    ...(high_priority ? ["It has high priority, so the next audit takes this first."] : []),
    ...triggers.map(({ trigger, summary }) => `Tripped ${trigger}: ${summary}. It is queued for the next audit.`),
  ]);
}

export function recordCommand(): Command {
  return new Command("record")
    .description("note how a task went, for advise and the audit to learn from")
    .addHelpText(
      "after",
      examples(
        `record daily-news success --approach "RSS first" --score 8/10`,
        `record daily-news correction --note "Always give the source link"`,
      ),
    )
    .argument("<name>", "a skill, or any kind of task")
    .addArgument(new Argument("<result>", "how it went").choices(["success", "failure", "correction"]))
    .option("--approach <text>", "what was tried, in the same few words each time")
    .option("--note <text>", "what happened; for a correction, what the user said")
    .option("--score <n>", "the result's quality: 0.8, 8/10 or 80%", score)
    .option("--seconds <n>", "how long it took", seconds)
    .addOption(new Option("--priority <level>", "a correction's (default: by its wording)").choices(["high", "normal"]))
    .option("--genome <name>", "the genome to credit (default: the one that advise last offered)")
    .addOption(scanFlag())
    .addOption(workspaceFlag())
    .addOption(jsonFlag())
    .action(recordAction);
}
