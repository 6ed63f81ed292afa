import { randomUUID } from "node:crypto";
import { basename, join } from "node:path";
import { CallFailed, ProviderError, UsageError } from "../../core/errors.ts";
import { type ProcessResult, runProcess } from "../../core/process.ts";
import { redactDeep } from "../../core/secrets.ts";
import type { Task } from "../../core/task.ts";
import type { ChatMessage, ChatReply, Model, Usage } from "../../models/chat.ts";
import { readFrontmatter } from "../../skills/frontmatter.ts";
import type { Skill, SkillFiles } from "../../skills/skill.ts";
import { outputTail, plainOutput } from "../program-output.ts";
import { requestInContext } from "../request.ts";
import type { Answer, ToolStep } from "../runner.ts";
import { withStartPaths } from "../start-paths.ts";
import { inTemporaryFolder, placeFile } from "../temporary-copy.ts";
import { AgentConversation } from "./conversation.ts";
import { AGENT_PRESETS, type Agent, customAgent, type Stage, WORK_FOLDER } from "./presets.ts";
import { startRelay } from "./relay.ts";
import { minimalEnvironment, placeSkill, placeTaskFiles } from "./stage.ts";

const MAX_ANSWER_CHARACTERS = 200_000;
const QUOTED_CHARACTERS = 600;

export interface AgentRun {
  agent: string;
  skill: Skill;
  skillText: string | null;
  files: SkillFiles;
  task: Task;
  sample: string;
  model: Model;
  modelId: string;
  maxTokens: number;
  timeoutSeconds: number;
  signal?: AbortSignal;
}

/** The program failed, as opposed to one of its model calls. */
export class AgentFailed extends CallFailed {}

/** Runs one task through the agent in a new home. `usage` has an entry for each model call that it made. */
export function runAgent(run: AgentRun): Promise<{ answer: Answer; usage: Usage[] }> {
  return inTemporaryFolder(async (home) => {
    const preset = AGENT_PRESETS.get(run.agent);
    const agent = preset ?? customAgent(withStartPaths(run.agent));
    const work = join(home, WORK_FOLDER);
    await placeTaskFiles(run.task, work);
    const skill =
      run.skillText === null ? undefined : await placeSkill(run.skill, run.skillText, run.files, agent, home);

    // A preset's agent would act on a leading slash, an @path or a $name in the request, so it is given a placeholder.
    const placeholder = `request-${randomUUID()}`;
    const request = requestInContext(run.task);
    const conversation = new AgentConversation({ ...run, home, placeholder, request });
    const failed = new AbortController();
    let skillSeen = !preset;
    const relay = await startRelay(async (messages, tools) => {
      try {
        skillSeen ||= carriesSkill(messages, run.skillText);
        if (!skillSeen) throw skillNotLoaded(run);
        refuseBrokenSandbox(messages.at(-1), agent);
        return await conversation.respond(messages, tools);
      } catch (error) {
        // Left alone, the agent would retry, or print the error as if it were an answer.
        failed.abort(error);
        throw error;
      }
    });

    try {
      const launch = agent.launch({ home, relay, skill, modelId: run.modelId, prompt: preset ? placeholder : request });
      for (const [path, text] of Object.entries(launch.files ?? {})) await placeFile(path, text);
      const result = await runProcess(launch.command, {
        cwd: work,
        env: { ...minimalEnvironment(home), ...launch.env },
        input: launch.input,
        timeoutSeconds: run.timeoutSeconds,
        signal: AbortSignal.any([failed.signal, ...(run.signal ? [run.signal] : [])]),
      });
      const { replies } = conversation;
      const text = answerText(run, result, preset ? finalText(replies) : result.stdout);
      const steps = conversation.steps.map((step) => markSkillRead(step, skill));
      const usage = replies.map((reply) => reply.usage);
      const tokens = usage.reduce((sum, call) => sum + call.promptTokens + call.completionTokens, 0);
      return { answer: { text, steps: redactDeep(steps), tokens: usage.length > 0 ? tokens : null }, usage };
    } finally {
      relay.close();
    }
  });
}

/** A preset's answer is the model's own last word, since agents print warnings and errors to stdout too. */
function finalText(replies: ChatReply[]): string {
  const last = replies.at(-1);
  return last?.toolCalls.length === 0 ? last.text : "";
}

function answerText({ agent }: AgentRun, { stdout, stderr, failure }: ProcessResult, said: string): string {
  const name = `The agent \`${plainOutput(agent)}\``;
  const output = outputTail(`${stdout}\n${stderr}`, QUOTED_CHARACTERS);
  const quoted = output ? ` It said: ${output}` : "";
  if (failure?.kind === "missing") {
    throw new UsageError(`${name} was not found.${quoted}`, {
      hint: "Put it on PATH or give its full path. It runs in a temporary folder, with a temporary home.",
    });
  }
  if (failure) throw new AgentFailed("provider", `${name} ${failure.message}.${quoted}`);
  if (said.length > MAX_ANSWER_CHARACTERS) {
    throw new AgentFailed("too-long", `${name} gave an answer of over ${MAX_ANSWER_CHARACTERS} characters.`);
  }
  const text = plainOutput(said);
  if (!text) throw new AgentFailed("empty", `${name} gave no answer.${quoted}`);
  return text;
}

/** Agents fill in variables and drop frontmatter, so this asks only for most of the body's plain lines. */
function carriesSkill(messages: ChatMessage[], skillText: string | null): boolean {
  if (skillText === null) return true;
  const sent = messages.map((message) => message.content).join("\n");
  const lines = skillText.slice(readFrontmatter(skillText).bodyStart).split("\n");
  const plain = lines.map((line) => line.trim()).filter((line) => line && !/[$`]/.test(line));
  return plain.filter((line) => sent.includes(line)).length >= plain.length / 2;
}

function skillNotLoaded({ agent, skill }: AgentRun): ProviderError {
  return new ProviderError(`${agent} did not give ${skill.name} to the model, so its answers would measure nothing.`, {
    hint: `Check that ${agent} is up to date and lets you invoke this skill by name, or leave out --agent.`,
  });
}

function refuseBrokenSandbox(last: ChatMessage | undefined, { sandboxFailure }: Agent): void {
  const told = last?.role === "tool" && sandboxFailure?.exec(last.content)?.[0];
  if (!told) return;
  throw new ProviderError(`The agent's sandbox cannot start here: ${outputTail(told, QUOTED_CHARACTERS)}`, {
    hint: "Run outside a container, with the agent installed by npm or Homebrew, or give --agent a command of your own.",
  });
}

/** The judge must not see the skill, so reads of its files are told apart. */
function markSkillRead(step: ToolStep, skill: Stage["skill"]): ToolStep {
  const place = skill && (skill.kind === "skill" ? `/${skill.folderName}/` : basename(skill.path));
  const readsSkill = step.name.startsWith("skill") || (place !== undefined && step.arguments.includes(place));
  return readsSkill ? { ...step, outcome: "skill-file" } : step;
}
