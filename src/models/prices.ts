import { join } from "node:path";
import { digest } from "../core/hash.ts";
import { amountOf, type Fields, fieldsOf, readCached } from "../core/json.ts";
import type { Role } from "./chat.ts";
import { type Endpoint, endpointAt } from "./endpoint.ts";
import { LOCAL_MODEL, type ModelSettings, modelIds, SHIPPED_PRICES } from "./settings.ts";

/** In USD a token. */
export interface Price {
  prompt: number;
  completion: number;
}

/** Prices from the last catalogue that was read, or else the shipped ones. Never uses the network. */
export async function knownPrices(settings: ModelSettings, cacheFolder: string): Promise<Record<Role, Price | null>> {
  const endpoint = endpointAt(settings.baseUrl);
  const saved = readCached(pricesPath(endpoint, cacheFolder));
  const ids = modelIds(settings);
  const of = (role: Role): Price | null => priceOfModel(ids[role], endpoint, saved);
  return { optimizer: of("optimizer"), eval: of("eval"), judge: of("judge"), writer: of("writer") };
}

export function pricesPath(endpoint: Endpoint, cacheFolder: string): string {
  return join(cacheFolder, "prices", `${digest(endpoint.url)}.json`);
}

export function parsePrice(pricing: unknown): Price | null {
  const prompt = amountOf(fieldsOf(pricing).prompt);
  const completion = amountOf(fieldsOf(pricing).completion);
  return prompt === undefined || completion === undefined ? null : { prompt, completion };
}

/** An OpenRouter id without its variant, such as `:nitro`. */
export function baseId(id: string): string {
  return id.replace(/:[^/]*$/, "");
}

function priceOfModel(id: string, { kind }: Endpoint, saved: Fields): Price | null {
  if (id === LOCAL_MODEL || (kind === "openrouter" && id.endsWith(":free"))) return { prompt: 0, completion: 0 };
  const listed = parsePrice(saved[id]);
  if (listed || kind === "other") return listed;
  const shipped = SHIPPED_PRICES.get(kind === "openai" ? `openai/${id}` : baseId(id));
  return parsePrice(saved[baseId(id)]) ?? (shipped ? { prompt: shipped[0] / 1e6, completion: shipped[1] / 1e6 } : null);
}
