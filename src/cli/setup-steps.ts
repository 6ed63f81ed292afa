import { existsSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { shellWord } from "../core/shell.ts";
import { hostHomes } from "../skills/hosts.ts";
import { cronLine } from "./schedule-formats.ts";
import { scheduledJob } from "./schedule-job.ts";

/** Something for the user to add, and where. */
export interface Step {
  title: string;
  text: string;
}

function hookSteps(command: string): Step[] {
  const homes = hostHomes();
  const hooks = JSON.stringify({ hooks: { UserPromptSubmit: [{ hooks: [{ type: "command", command }] }] } });
  const all = [
    { home: homes["claude-code"], file: "settings.json", text: hooks },
    { home: homes.codex, file: "hooks.json", text: hooks },
    {
      home: homes.hermes,
      file: "config.yaml",
      text: `hooks:\n  pre_llm_call:\n    - command: ${JSON.stringify(command)}`,
    },
  ];
  const installed = all.filter(({ home }) => existsSync(home));
  return (installed.length > 0 ? installed : all).map(({ home, file, text }) => ({
    title: `To keep corrections as you type them, merge this into ${join(home, file)}, and approve it if the agent asks`,
    text,
  }));
}

async function scheduleStep(workspace: string): Promise<Step> {
  const { job } = await scheduledJob({ workspace, dryRun: true }, [], 7);
  const assessing = { ...job, command: [...job.command, "--dry-run"] };
  if (process.platform === "win32") {
    return {
      title: "For a free weekly assessment, have Task Scheduler run",
      text: assessing.command.map(shellWord).join(" "),
    };
  }
  return {
    title:
      "For a free weekly assessment, add this with crontab -e (for one that also evolves: evolve-skill schedule --key-file PATH)",
    text: cronLine(assessing, new Date()),
  };
}

export async function setupSteps(workspace: string): Promise<Step[]> {
  const script = realpathSync(process.argv[1] ?? "");
  return [
    // Whole paths, since a host may start its hooks with a bare PATH.
    ...hookSteps([process.execPath, script, "hook"].map(shellWord).join(" ")),
    await scheduleStep(workspace),
    {
      title: "To let your agent record outcomes and run all this when asked, copy this folder among its skills",
      text: join(script, "..", "..", "agent-skill", "evolve-skill"),
    },
  ];
}
