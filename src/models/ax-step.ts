import { AxGen, AxPromptTemplate } from "@ax-llm/ax";
import { z } from "zod";
import { CallFailed } from "../core/errors.ts";
import { type Fields, isFields, parseJson } from "../core/json.ts";
import { axService } from "./ax-service.ts";
import type { ChatReply, ChatRequest, Model } from "./chat.ts";
import { describeShape, strictSchema, withoutNullOptionals } from "./json-schema.ts";
import type { Step } from "./program.ts";

const REPAIRS = 2;
const PROBLEMS_SHOWN = 4;

type Values = { systemText: string; userText: string };

/** Sends our two messages as they are. Ax's own template adds several hundred tokens and rewords the instructions. */
class PlainTemplate extends AxPromptTemplate {
  constructor(...parameters: ConstructorParameters<typeof AxPromptTemplate>) {
    super(...parameters);
    const stock = this.renderWithMetrics;
    this.renderWithMetrics = (values, options) => {
      const { systemText, userText } = values as Values;
      const chatPrompt = [
        { role: "system" as const, content: systemText },
        { role: "user" as const, content: userText },
      ];
      return { ...stock(values, options), chatPrompt };
    };
    this.renderExtraFields = (fields) => fields.map(({ description = "" }) => ({ type: "text", text: description }));
  }
}

/** Runs a step as an Ax program, whose assertion loop shows the model what was wrong with its reply. */
export async function runStep<T>(model: Model, step: Step<T>): Promise<T> {
  const shape: Fields = z.toJSONSchema(step.output, { io: "input", unrepresentable: "any" });
  const schema = strictSchema(shape);
  let latest: z.ZodSafeParseResult<T> | undefined;
  let failure: { error: unknown } | undefined;

  // Ax's field parser trims text and cuts it at anything like a label, so the reply is read before Ax sees it.
  async function readingModel({ messages }: ChatRequest): Promise<ChatReply> {
    try {
      const { maxTokens, temperature, sample } = step;
      const reply = await model({ messages, schema, maxTokens, temperature, sample });
      latest = await step.output.safeParseAsync(withoutNullOptionals(jsonIn(reply.text), shape));
      return reply;
    } catch (error) {
      // Ax would wrap it in an error of its own.
      failure = { error };
      throw error;
    }
  }

  const program = new AxGen<Values>("systemText:string, userText:string -> replyJson?:string", {
    promptTemplate: PlainTemplate,
  });
  program.addAssert(
    () => !latest?.error || `${problemsIn(latest.error)}. Send the whole JSON object again, corrected.`,
  );
  const values = {
    systemText: `${step.instructions.trim()}\n\nReply with JSON only: ${describeShape(shape)}`,
    userText: labelled(step.input) || "Begin.",
  };
  await program
    .forward(axService(readingModel), values, { maxRetries: REPAIRS, stream: false })
    .catch((error: unknown) => {
      if (failure || !latest) throw failure ? failure.error : error;
    });
  if (latest?.success) return latest.data;
  throw new CallFailed(
    "unreadable",
    `The model's reply could not be read. ${latest ? problemsIn(latest.error) : ""}.`,
    {
      hint: "If this happens often, choose a stronger model.",
    },
  );
}

function labelled(input: Record<string, string>): string {
  const everything = Object.values(input).join("\n");
  const blocks = Object.entries(input).map(([name, text]) => {
    // A tag that no input can close keeps each text apart without changing a byte of it.
    let tag = name;
    for (let n = 2; everything.includes(`</${tag}>`); n++) tag = `${name}-${n}`;
    return `<${tag}>\n${text}\n</${tag}>`;
  });
  return blocks.join("\n\n");
}

/** The object in a reply, which a server with no structured output may have fenced or wrapped in prose. */
function jsonIn(text: string): unknown {
  const fenced = [...text.matchAll(/^```\w*\s*?\n(.*?)^```/gms)].map((match) => match[1] ?? "").reverse();
  const braced = text.slice(text.indexOf("{"), text.lastIndexOf("}") + 1);
  return parseJson(text) ?? [...fenced, braced].map(parseJson).find(isFields);
}

function problemsIn({ issues }: z.ZodError): string {
  const problems = issues.slice(0, PROBLEMS_SHOWN).map(({ path, code, message }) => {
    if (path.length > 0) return `${path.join(".")}: ${message}`;
    return code === "invalid_type" ? "It is not one valid JSON object" : message;
  });
  return problems.join("; ");
}
