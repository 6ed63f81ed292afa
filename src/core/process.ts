import { messageOf } from "./errors.ts";

/** Only the end of a longer output is kept. */
const MAX_OUTPUT_CHARACTERS = 8_000_000;
/** How long to keep reading after the program has ended, in case something that it started still holds its pipes. */
const DRAIN_MILLISECONDS = 2000;
const SHELL_NOT_FOUND = 127;
const SECRET_NAME = /(^|_)(API_?KEYS?|KEYS?|TOKEN|SECRET|PASSWORD|PASSWD|CREDENTIALS?)(_|$)/i;

/** A line for the user's shell, or a program and its arguments, which no shell ever sees. */
export type Command = string | readonly [program: string, ...args: string[]];

export interface ProcessOptions {
  cwd?: string;
  /** The whole environment: nothing is inherited. */
  env: NodeJS.ProcessEnv;
  input?: string;
  timeoutSeconds: number;
  signal?: AbortSignal;
}

export interface ProcessResult {
  stdout: string;
  stderr: string;
  /** Absent on success. `message` follows the command's name: "exited with code 2". */
  failure?: { kind: "missing" | "timeout" | "exit"; message: string };
}

/**
 * Runs a command to its end, and stops whatever it started along with it.
 * Rejects only with the abort reason; every other way to fail is in the result.
 */
export async function runProcess(command: Command, options: ProcessOptions): Promise<ProcessResult> {
  const { execa } = await import("execa");
  const { signal, timeoutSeconds } = options;
  signal?.throwIfAborted();

  const viaShell = typeof command === "string";
  const [program, ...args] = viaShell ? [command] : command;
  const child = execa(program, args, {
    shell: viaShell && (process.platform === "win32" || process.env.SHELL || true),
    cwd: options.cwd,
    env: options.env,
    extendEnv: false,
    input: options.input ?? "",
    // Its own process group, so that one signal reaches its children too.
    detached: process.platform !== "win32",
    buffer: false,
    reject: false,
  });
  const stdout = keepTail(child.stdout);
  const stderr = keepTail(child.stderr);

  let timedOut = false;
  let drain: NodeJS.Timeout | undefined;
  const stopGroup = (): void => kill(child.pid && -child.pid);
  const stopTree = (): void => void killTree(child.pid);
  const timer = setTimeout(() => {
    timedOut = true;
    stopTree();
  }, timeoutSeconds * 1000);
  signal?.addEventListener("abort", stopTree);
  process.setMaxListeners(process.getMaxListeners() + 1).on("exit", stopGroup);
  child.once("exit", () => {
    clearTimeout(timer);
    stopGroup();
    drain = setTimeout(() => [child.stdout, child.stderr].map((pipe) => pipe.push(null)), DRAIN_MILLISECONDS);
  });

  const ended = await child;
  clearTimeout(timer);
  clearTimeout(drain);
  signal?.removeEventListener("abort", stopTree);
  process.off("exit", stopGroup).setMaxListeners(process.getMaxListeners() - 1);
  signal?.throwIfAborted();

  const output = { stdout: stdout(), stderr: stderr() };
  if (timedOut) return { ...output, failure: { kind: "timeout", message: `was stopped after ${timeoutSeconds} s` } };
  if (ended.exitCode === 0) return output;
  if (ended.code === "ENOENT" || (viaShell && ended.exitCode === SHELL_NOT_FOUND)) {
    return { ...output, failure: { kind: "missing", message: "was not found" } };
  }
  const message = ended.signal
    ? `was ended by ${ended.signal}`
    : ended.exitCode === undefined
      ? `could not start: ${messageOf(ended.cause)}`
      : `exited with code ${ended.exitCode}`;
  return { ...output, failure: { kind: "exit", message } };
}

/** This process's environment, less every variable whose name says that it holds a key, token or password. */
export function environmentWithoutSecrets(): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => !SECRET_NAME.test(name)));
}

function keepTail(pipe: NodeJS.ReadableStream): () => string {
  let text = "";
  pipe.setEncoding("utf8").on("data", (chunk: string) => {
    text += chunk;
    if (text.length > 2 * MAX_OUTPUT_CHARACTERS) text = text.slice(-MAX_OUTPUT_CHARACTERS);
  });
  return () => text;
}

/** Agents give their tools process groups of their own, so the descendants are listed before any of them is stopped. */
async function killTree(pid: number | undefined): Promise<void> {
  if (pid === undefined) return;
  const { default: pidtree } = await import("pidtree");
  const descendants = await pidtree(pid).catch((): number[] => []);
  for (const target of [-pid, pid, ...descendants]) kill(target);
}

function kill(target: number | undefined): void {
  try {
    if (target) process.kill(target, "SIGKILL");
  } catch {
    // It has already ended.
  }
}
