import { setMaxListeners } from "node:events";
import type { Emit } from "../../core/events.ts";
import { saveFile } from "../../core/storage.ts";
import type { Role } from "../chat.ts";
import type { Endpoint } from "../endpoint.ts";
import { knownPrices, pricesPath } from "../prices.ts";
import { type ModelSettings, modelIds } from "../settings.ts";
import type { Source } from "../source.ts";
import { type Catalogue, checkModel, fetchCatalogue, listingOf } from "./catalogue.ts";
import { HostPin } from "./host-pin.ts";
import { openHttp } from "./http.ts";
import { Meter } from "./meter.ts";
import { RemoteSource } from "./remote-source.ts";
import { Throttle } from "./throttle.ts";

export interface ProviderOptions {
  endpoint: Endpoint;
  key: string | undefined;
  roles: Role[];
  cacheFolder: string;
  signal: AbortSignal;
  emit: Emit;
}

export interface Provider {
  source(role: Role): Source;
  /** Fails the calls that are waiting, and resolves when those in flight have ended. */
  drain(reason: Error): Promise<void>;
  close(): Promise<void>;
}

const DEFAULT_CONCURRENCY: Record<Endpoint["kind"], number> = { openrouter: 16, openai: 16, other: 8 };

/** Opens a server, having checked the key and the roles' models against its catalogue. */
export async function openProvider(settings: ModelSettings, options: ProviderOptions): Promise<Provider> {
  const { endpoint, key, roles, cacheFolder, signal, emit } = options;
  const ids = modelIds(settings);
  const http = openHttp(endpoint, key, signal);
  const catalogue = await fetchCatalogue(endpoint, http);
  if (catalogue.size === 0 && endpoint.kind !== "other") {
    emit({ type: "notice", message: `The catalogue at ${endpoint.url} could not be read, so prices may be old.` });
  }
  await savePrices(catalogue, pricesPath(endpoint, cacheFolder));
  for (const id of new Set(roles.map((role) => ids[role]))) checkModel(id, catalogue, endpoint, emit);

  const prices = await knownPrices(settings, cacheFolder);
  const halt = new AbortController();
  setMaxListeners(0, halt.signal);
  signal.throwIfAborted();
  signal.addEventListener("abort", () => halt.abort(signal.reason));
  const throttle = new Throttle(settings.concurrency ?? DEFAULT_CONCURRENCY[endpoint.kind], halt.signal);
  const isLlamaCpp = [...catalogue.values()].some(({ owner }) => owner === "llamacpp");
  const server = { endpoint, http, listed: [...catalogue.keys()], isLlamaCpp };
  const sources = new Map<string, Source>();

  function source(role: Role): Source {
    const id = ids[role];
    const known = sources.get(id);
    if (known) return known;
    const target = { id, kind: endpoint.kind, listing: listingOf(id, catalogue) };
    const isCompared = endpoint.kind === "openrouter" && (id === ids.eval || id === ids.judge);
    const pin = isCompared ? new HostPin(id, cacheFolder) : undefined;
    const made = new RemoteSource({ target, http, throttle, halt, meter: new Meter(prices[role]), pin }, server, emit);
    sources.set(id, made);
    return made;
  }

  function drain(reason: Error): Promise<void> {
    halt.abort(reason);
    return throttle.idle();
  }

  return { source, drain, close: http.close };
}

async function savePrices(catalogue: Catalogue, path: string): Promise<void> {
  if (catalogue.size === 0) return;
  await saveFile(path, JSON.stringify(Object.fromEntries([...catalogue].map(([id, { price }]) => [id, price]))));
}
