import type { Command } from "commander";
import { adviseCommand } from "./advise.ts";
import { hookCommand } from "./hook.ts";
import { recordCommand } from "./record.ts";

/** Agents run these on every turn, so they start without loading the rest of the program. */
export const QUICK_COMMANDS: Map<string, () => Command> = new Map([
  ["record", recordCommand],
  ["advise", adviseCommand],
  ["hook", hookCommand],
]);
