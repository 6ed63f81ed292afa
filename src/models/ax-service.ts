import type { AxAIFeatures, AxAIService, AxChatRequest, AxChatResponse } from "@ax-llm/ax";
import type { ChatMessage, Model } from "./chat.ts";

const FEATURES: AxAIFeatures = {
  functions: false,
  streaming: false,
  thinking: false,
  multiTurn: true,
  caching: { supported: false, types: [] },
  media: {
    images: { supported: false, formats: [] },
    audio: { supported: false, formats: [] },
    files: { supported: false, formats: [], uploadMethod: "none" },
    urls: { supported: false, webSearch: false, contextFetching: false },
  },
};

const NO_LATENCY = { mean: 0, p95: 0, p99: 0, samples: [] };
const NO_ERRORS = { count: 0, rate: 0, total: 0 };
const DEFAULT_MAX_TOKENS = 4096;

/** A Model as an Ax service, for text only. It throws none of the errors that Ax retries, so retrying stays ours. */
export function axService(model: Model): AxAIService {
  async function chat({ chatPrompt, modelConfig }: Readonly<AxChatRequest<unknown>>): Promise<AxChatResponse> {
    const { text } = await model({
      messages: chatPrompt.map(chatMessage),
      maxTokens: modelConfig?.maxTokens ?? DEFAULT_MAX_TOKENS,
      temperature: modelConfig?.temperature ?? 0,
      sample: "ax",
    });
    return { results: [{ index: 0, content: text, finishReason: "stop" }] };
  }

  const textOnly = (): Promise<never> => Promise.reject(new Error("This service only chats in text."));
  return {
    chat,
    embed: textOnly,
    transcribe: textOnly,
    speak: textOnly,
    getId: () => "evolve-skill",
    getName: () => "evolve-skill",
    getFeatures: () => FEATURES,
    getModelList: () => undefined,
    getMetrics: () => ({
      latency: { chat: NO_LATENCY, embed: NO_LATENCY },
      errors: { chat: NO_ERRORS, embed: NO_ERRORS },
    }),
    getLogger: () => () => undefined,
    getLastUsedChatModel: () => undefined,
    getLastUsedEmbedModel: () => undefined,
    getLastUsedModelConfig: () => undefined,
    getEstimatedCost: () => 0,
    setOptions: () => undefined,
    getOptions: () => ({}),
  };
}

function chatMessage(message: AxChatRequest["chatPrompt"][number]): ChatMessage {
  if (message.role === "function") return { role: "tool", toolCallId: message.functionId, content: message.result };
  const { role, content = "" } = message;
  if (typeof content === "string") return { role, content };
  return { role, content: content.map((part) => (part.type === "text" ? part.text : "")).join("") };
}
