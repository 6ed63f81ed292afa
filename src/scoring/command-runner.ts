import { setMaxListeners } from "node:events";
import { statSync } from "node:fs";
import pLimit from "p-limit";
import which from "which";
import { ProviderError, UsageError } from "../core/errors.ts";
import { digest } from "../core/hash.ts";
import { addUsage, type Budget, NO_USAGE } from "../models/budget.ts";
import type { Model, Usage } from "../models/chat.ts";
import { ReplyCache } from "../models/reply-cache.ts";
import { type ModelSettings, modelIds } from "../models/settings.ts";
import type { Outcome, Source } from "../models/source.ts";
import type { Skill } from "../skills/skill.ts";
import { AGENT_PRESETS } from "./agents/presets.ts";
import { AgentFailed, type AgentRun, runAgent } from "./agents/run-agent.ts";
import { versionKey } from "./evaluate.ts";
import { readableFiles } from "./readable-files.ts";
import { requestInContext } from "./request.ts";
import type { Answer, Runner } from "./runner.ts";
import { fromStartFolder } from "./start-paths.ts";

/** Each agent is a process of a few hundred megabytes. */
const MAX_AGENTS_AT_ONCE = 4;
const MAX_FAILURES_FROM_THE_START = 3;
const DEFAULT_MAX_TOKENS = 4000;
/** The user's own command may call any provider, out of our sight. */
const OWN_COMMAND: Usage = { ...NO_USAGE, calls: 1, cost: null };

export interface CommandRunnerOptions {
  /** A preset's name, or any command line. */
  agent: string;
  timeoutSeconds: number;
  /** The eval model, spending from `budget`. It serves the agent's model calls. */
  model: Model;
  maxTokens?: number;
  settings: ModelSettings;
  cacheFolder: string;
  budget: Budget;
  signal?: AbortSignal;
}

type SavedAnswer = Outcome & Answer;

/** Refuses an agent that is plainly not there, before anything is paid. */
export function checkAgent(agent: string): void {
  const hint = `Install it, or give --agent one of ${[...AGENT_PRESETS.keys()].join(", ")} or a command.`;
  if (!agent.trim()) throw new UsageError("--agent is empty.", { hint });
  if (/^[\w./~-]+$/.test(agent) && !fileNamed(agent)) {
    throw new UsageError(`The agent \`${agent}\` was not found.`, { hint });
  }
}

/** Has the user's own agent answer each task, in a new home and folder. Its tools really run. */
export async function commandRunner(skill: Skill, options: CommandRunnerOptions): Promise<Runner> {
  const { agent, budget, settings, maxTokens = DEFAULT_MAX_TOKENS } = options;
  checkAgent(agent);
  const unsaved = new AbortController();
  const signal = AbortSignal.any([unsaved.signal, ...(options.signal ? [options.signal] : [])]);
  setMaxListeners(0, signal);
  const cache = await ReplyCache.open(options.cacheFolder, (error) => unsaved.abort(error));
  const modelId = modelIds(settings).eval;
  const setup = digest(agent, programStamps(agent), modelId, settings.baseUrl, maxTokens, await readableFiles(skill));
  const queue = new AgentQueue(Math.min(settings.concurrency ?? MAX_AGENTS_AT_ONCE, MAX_AGENTS_AT_ONCE));

  async function draw(run: AgentRun, key: string): Promise<SavedAnswer> {
    run.signal?.throwIfAborted();
    // The model counts its own calls. This enters the answer's key, so that reading it back counts nothing more.
    const start = AGENT_PRESETS.has(agent) ? NO_USAGE : OWN_COMMAND;
    (await budget.reserve(0))(start, key);
    const { answer, usage } = await runAgent(run);
    return { ...answer, toolCalls: [], usage: usage.reduce(addUsage, start) };
  }

  return async (skillText, task, sample, files = {}) => {
    const key = digest(setup, versionKey({ skillText, files }), requestInContext(task), sample);
    const run: AgentRun = { ...options, signal, skill, skillText, files, task, sample: key, modelId, maxTokens };
    const source: Source = {
      id: agent,
      identity: () => setup,
      draw: async (_, save) => save(await queue.add(() => draw(run, key))),
      reuse: (_, saved) => "steps" in saved && Array.isArray(saved.steps),
    };
    const request = { messages: [], maxTokens, temperature: 0, sample };
    const { text, steps, tokens } = (await cache.draw(source, { request, role: "eval", budget, key })) as SavedAnswer;
    queue.open();
    return { text, steps, tokens };
  };
}

/** Runs one agent at a time until one has answered, so that a broken setup is tried three times and not sixty. */
class AgentQueue {
  readonly #limit = pLimit(1);
  readonly #width: number;
  #hasAnswered = false;
  #failures = 0;
  #fatal: unknown;

  constructor(width: number) {
    this.#width = width;
  }

  open(): void {
    this.#hasAnswered = true;
    this.#limit.concurrency = this.#width;
  }

  add<T>(run: () => Promise<T>): Promise<T> {
    return this.#limit(async () => {
      if (this.#fatal) throw this.#fatal;
      try {
        const result = await run();
        this.open();
        return result;
      } catch (error) {
        if (error instanceof UsageError || error instanceof ProviderError) this.#fatal = error;
        if (error instanceof AgentFailed && !this.#hasAnswered && ++this.#failures >= MAX_FAILURES_FROM_THE_START) {
          this.#fatal = new ProviderError(`The first ${this.#failures} tasks all failed. ${error.message}`, {
            hint: "It runs in a temporary home, without your logins or variables. If it is only slow, raise --agent-timeout.",
          });
        }
        throw this.#fatal ?? error;
      }
    });
  }
}

/** Changes when the program, or the script that it is given, is edited or upgraded: old answers then no longer hold. */
function programStamps(agent: string): unknown[] {
  return agent.split(/\s+/, 2).map((word) => {
    const file = fileNamed(word.replace(/^["']|["']$/g, ""));
    return file && statSync(file).mtimeMs;
  });
}

function fileNamed(word: string): string | undefined {
  return (/[./]/.test(word) ? fromStartFolder(word) : undefined) ?? which.sync(word, { nothrow: true }) ?? undefined;
}
