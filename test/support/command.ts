import { spawn } from "node:child_process";
import { once } from "node:events";
import { resolve } from "node:path";

export const COMMAND = resolve("dist/cli.js");

/** Starts the built command in `home`, which is also its HOME and its workspace, with nothing else in its environment. */
export function startCommand(home: string, args: string[], env: Record<string, string> = {}) {
  const child = spawn(process.execPath, [COMMAND, ...args], {
    cwd: home,
    env: { HOME: home, USERPROFILE: home, PATH: process.env.PATH, ...env },
  });
  const output = { stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"] as const) {
    child[stream].setEncoding("utf8").on("data", (text) => {
      output[stream] += text;
    });
  }
  const finished = once(child, "close").then(([code]) => ({
    ...output,
    code: code as number | null,
    get json() {
      return JSON.parse(output.stdout);
    },
  }));
  return { child, finished };
}

export const runCommand = (...parameters: Parameters<typeof startCommand>) => startCommand(...parameters).finished;
