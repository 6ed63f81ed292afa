import type { Role } from "./chat.ts";
import { EMBEDDED_MODEL } from "./embedded/name.ts";
import { endpointAt, findKey } from "./endpoint.ts";

export interface ModelSettings {
  /** Sets every role that has no model of its own. */
  model?: string;
  optimizerModel?: string;
  evalModel?: string;
  judgeModel?: string;
  baseUrl?: string;
  keyFile?: string;
  concurrency?: number;
}

/** The id that selects the embedded model. */
export const LOCAL_MODEL = "local";

const DEFAULTS = {
  openRouter: {
    optimizer: "anthropic/claude-sonnet-5.5",
    eval: "openai/gpt-6-luna",
    judge: "anthropic/claude-haiku-5.5",
  },
  openAi: { optimizer: "gpt-6.1-sol", eval: "gpt-6-luna", judge: "gpt-6-luna" },
} as const;

/** USD for a million tokens, in and out. Used for estimates until the provider's catalogue has been read. */
export const SHIPPED_PRICES: ReadonlyMap<string, readonly [number, number]> = new Map([
  ["anthropic/claude-sonnet-5.5", [2, 10]],
  ["anthropic/claude-haiku-5.5", [0.1, 0.5]],
  ["openai/gpt-6.1-sol", [2, 10]],
  ["openai/gpt-6-luna", [0.1, 0.5]],
  ["deepseek/deepseek-v4.1-flash", [0.15, 0.6]],
  ["z-ai/glm-5.3-flash", [0.05, 0.18]],
]);

export function modelIds(settings: ModelSettings): Record<Role, string> {
  const isOpenAi = endpointAt(settings.baseUrl).kind === "openai";
  const defaults = isOpenAi ? DEFAULTS.openAi : DEFAULTS.openRouter;
  const chosen = (own: string | undefined, fallback: string): string =>
    withoutLiteLlmPrefix(own?.trim() || settings.model?.trim() || fallback, isOpenAi);
  const evalId = chosen(settings.evalModel, defaults.eval);
  // Judges favour answers from their own family.
  const otherFamily = familyOf(evalId) === familyOf(defaults.judge) ? defaults.eval : defaults.judge;
  return {
    optimizer: chosen(settings.optimizerModel, defaults.optimizer),
    eval: evalId,
    judge: chosen(settings.judgeModel, otherFamily),
    writer: evalId,
  };
}

/** No text leaves the machine. */
export const isAllLocal = (settings: ModelSettings): boolean =>
  Object.values(modelIds(settings)).every((id) => id === LOCAL_MODEL);

/** The ids as a report gives them, with the embedded model under its own name. */
export function modelNames(ids: Record<Role, string>): Record<Role, string> {
  const name = (role: Role): string => (ids[role] === LOCAL_MODEL ? EMBEDDED_MODEL : ids[role]);
  return { optimizer: name("optimizer"), eval: name("eval"), judge: name("judge"), writer: name("writer") };
}

/** Whether a run could start: there is a key or a server, or every role is local. */
export async function hasProvider(settings: ModelSettings): Promise<boolean> {
  if (isAllLocal(settings)) return true;
  const endpoint = endpointAt(settings.baseUrl);
  return endpoint.kind === "other" || (await findKey(endpoint, settings.keyFile)) !== undefined;
}

/** `openrouter/auto` is a real id, so that prefix goes only when an author and a slug remain. */
function withoutLiteLlmPrefix(id: string, isOpenAi: boolean): string {
  return id.replace(isOpenAi ? /^openai\// : /^openrouter\/(?=.+\/)/, "");
}

export function familyOf(id: string): string | undefined {
  return id.replace(/^~/, "").split("/")[0];
}
