import { isFields, parseJson } from "../core/json.ts";
import type { Task } from "../core/task.ts";
import type { ChatMessage, Model, ToolCall, ToolSpec } from "../models/chat.ts";
import { listSkillFiles, readSkillFile } from "../skills/files.ts";
import type { Skill, SkillFiles } from "../skills/skill.ts";
import { serveCall, UNAVAILABLE } from "./fixtures.ts";
import { requestText } from "./request.ts";
import { type Runner, TEMPERATURE, type ToolStep } from "./runner.ts";

const MAX_TURNS = 8;
const LISTED_FILES = 40;
const READ_FILE = "read_skill_file";

function systemPrompt(skill: Skill, skillText: string | null): string {
  if (skillText === null) return "You are a helpful assistant.";
  if (skill.kind === "file") return skillText;
  return `You are a helpful assistant. Follow this skill to answer the user.\n\n${skillText}`;
}

function fileTool(files: string[]): ToolSpec {
  return {
    name: READ_FILE,
    description: `Read one of the skill's own files: ${files.slice(0, LISTED_FILES).join(", ")}`,
    parameters: { type: "object", properties: { path: { type: "string" } }, required: ["path"] },
  };
}

function fixtureTools(task: Task): ToolSpec[] {
  return (task.tools ?? []).map(({ name, description = "", parameters = { type: "object", properties: {} } }) => ({
    name,
    description,
    parameters,
  }));
}

function argumentsOf(call: ToolCall): Record<string, unknown> | undefined {
  const parsed = parseJson(call.arguments || "{}");
  return isFields(parsed) ? parsed : undefined;
}

/** Gives the model the skill, its files and the task's tools, as an agent would. Nothing is executed. */
export async function chatRunner(skill: Skill, model: Model, maxTokens: number): Promise<Runner> {
  const onDisk = await listSkillFiles(skill);

  /** `changed` is null when the model has no files to read. */
  async function serve(call: ToolCall, task: Task, changed: SkillFiles | null, earlier: ToolStep[]): Promise<ToolStep> {
    const step = { name: call.name, arguments: call.arguments };
    const asked = argumentsOf(call);
    if (!asked) return { ...step, result: "Error: the arguments are not a JSON object.", outcome: "unavailable" };
    if (call.name !== READ_FILE || !changed) {
      const fixture = task.tools?.find((tool) => tool.name === call.name);
      return { ...step, ...serveCall(fixture, asked, earlier) };
    }
    const text = await readSkillFile(skill, String(asked.path), changed);
    return { ...step, result: text ?? UNAVAILABLE, outcome: text === undefined ? "unavailable" : "skill-file" };
  }

  return async (skillText, task, sample, changed = {}) => {
    const files = [...new Set([...onDisk, ...Object.keys(changed)])].sort();
    const canRead = skillText !== null && files.length > 0;
    const tools = [...fixtureTools(task), ...(canRead ? [fileTool(files)] : [])];
    const messages: ChatMessage[] = [
      { role: "system", content: systemPrompt(skill, skillText) },
      ...(task.context ?? []),
      { role: "user", content: requestText(task) },
    ];
    const steps: ToolStep[] = [];
    let tokens = 0;
    for (let turn = 0; turn < MAX_TURNS; turn++) {
      const offered = tools.length > 0 && { tools };
      const reply = await model({ messages: [...messages], ...offered, maxTokens, temperature: TEMPERATURE, sample });
      tokens += reply.usage.promptTokens + reply.usage.completionTokens;
      if (reply.toolCalls.length === 0) return { text: reply.text, steps, tokens };
      messages.push({ role: "assistant", content: reply.text, toolCalls: reply.toolCalls });
      for (const call of reply.toolCalls) {
        const step = await serve(call, task, canRead ? changed : null, steps);
        steps.push(step);
        messages.push({ role: "tool", toolCallId: call.id, content: step.result });
      }
    }
    // Calling tools without end is the skill's doing, not an outage, so it is graded: as no answer.
    return { text: "", steps, tokens };
  };
}
