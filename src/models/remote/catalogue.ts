import { ProviderError } from "../../core/errors.ts";
import type { Emit } from "../../core/events.ts";
import { amountOf, fieldsOf, listOf, stringOf } from "../../core/json.ts";
import { DAY } from "../../core/time.ts";
import type { Endpoint } from "../endpoint.ts";
import { baseId, type Price, parsePrice } from "../prices.ts";
import { CHOOSE_MODEL, runFailure } from "./explain.ts";
import { faultIn } from "./fault.ts";
import type { Http } from "./http.ts";

/** What a provider's catalogue says about a model. Most servers say nothing but its id. */
export interface Listing {
  owner: string;
  price: Price | null;
  parameters?: string[];
  maxOutput?: number;
  alwaysReasons: boolean;
  /** The date on which it is withdrawn, or "". */
  expires: string;
}

export type Catalogue = ReadonlyMap<string, Listing>;

const EXPIRY_WARNING_MS = 30 * DAY;

/** Reads the catalogue and tests the key, both for free. The catalogue is empty when the server offers none. */
export async function fetchCatalogue(endpoint: Endpoint, http: Http): Promise<Catalogue> {
  const deadlineMs = endpoint.kind === "other" ? 3000 : 15_000;
  const [models, key] = await Promise.all([
    http.send("/models", deadlineMs),
    // OpenRouter's catalogue is public, so it says nothing about the key.
    endpoint.kind === "openrouter" ? http.send("/key", deadlineMs) : undefined,
  ]);
  const fault = faultIn(key ?? models);
  // An OpenAI key can be allowed to chat but not to list models.
  if (fault?.kind === "key" && endpoint.kind !== "other" && !/scopes/.test(fault.detail)) {
    throw runFailure(fault, "", { endpoint, http, listed: [] });
  }
  const entries = models.kind === "response" ? listOf(fieldsOf(models.body).data) : [];
  return new Map(entries.map((entry) => [stringOf(fieldsOf(entry).id), parseListing(entry)]));
}

export function listingOf(id: string, catalogue: Catalogue): Listing | undefined {
  return catalogue.get(id) ?? catalogue.get(baseId(id));
}

/** Stops at a model that is missing or withdrawn, and warns of one that soon will be. */
export function checkModel(id: string, catalogue: Catalogue, endpoint: Endpoint, emit: Emit): void {
  const listing = listingOf(id, catalogue);
  // Local servers answer to ids that they do not list, and so does OpenRouter to aliases and presets.
  if (!listing && endpoint.kind !== "other" && catalogue.size > 0 && !/^~|@preset\//.test(id)) {
    throw new ProviderError(`${endpoint.url} has no model named ${id}.`, { hint: suggest(id, catalogue) });
  }
  if (!listing?.expires) return;
  const timeLeft = Date.parse(listing.expires) - Date.now();
  if (timeLeft < 0) throw new ProviderError(`${id} was withdrawn on ${listing.expires}.`, { hint: CHOOSE_MODEL });
  if (timeLeft < EXPIRY_WARNING_MS) emit({ type: "notice", message: `${id} will be withdrawn on ${listing.expires}.` });
}

function suggest(id: string, catalogue: Catalogue): string {
  const slug = (name: string): string => name.slice(name.lastIndexOf("/") + 1).toLowerCase();
  const near = [...catalogue.keys()].filter((listed) => slug(listed).includes(slug(id))).slice(0, 3);
  return near.length > 0 ? `Did you mean ${near.join(" or ")}? ${CHOOSE_MODEL}` : CHOOSE_MODEL;
}

function parseListing(entry: unknown): Listing {
  const { pricing, supported_parameters, top_provider, reasoning, expiration_date, shutdown_date } = fieldsOf(entry);
  const parameters = listOf(supported_parameters).map(stringOf);
  return {
    owner: stringOf(fieldsOf(entry).owned_by),
    price: parsePrice(pricing),
    parameters: parameters.length > 0 ? parameters : undefined,
    maxOutput: amountOf(fieldsOf(top_provider).max_completion_tokens) || undefined,
    alwaysReasons: fieldsOf(reasoning).mandatory === true,
    expires: /^\d{4}-\d\d-\d\d/.exec(stringOf(expiration_date ?? shutdown_date))?.[0] ?? "",
  };
}
