import { checkWritable } from "../core/storage.ts";
import type { Workspace } from "../core/workspace.ts";
import type { Role } from "../models/chat.ts";
import { connect } from "../models/connect.ts";
import type { RunResult } from "../reports/run-result.ts";
import { noteUnfinished } from "./experience.ts";
import type { SharedOptions } from "./options.ts";
import type { Plan } from "./plan.ts";
import { rolesIn } from "./prepare.ts";
import { carryOut } from "./run.ts";
import type { RunContext } from "./tracker.ts";

/** Connects to the models, having checked that there is somewhere to keep what they are paid for, and always disconnects. */
export async function withConnection<T>(
  options: SharedOptions,
  workspace: Workspace,
  roles: Role[],
  work: (context: RunContext) => Promise<T>,
): Promise<T> {
  const { signal = new AbortController().signal, onEvent: emit = (): void => {} } = options;
  checkWritable([workspace.cache, workspace.output]);
  const connection = await connect(options, { cacheFolder: workspace.cache, roles, signal, emit });
  try {
    return await work({ connection, signal, emit });
  } finally {
    await connection.close();
  }
}

export function runPlan(plan: Plan): Promise<RunResult> {
  return withConnection(plan.settings, plan.workspace, rolesIn(plan), (context) =>
    carryOut(plan, context).catch(async (error: unknown) => {
      await noteUnfinished(plan, error);
      throw error;
    }),
  );
}
