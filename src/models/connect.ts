import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { EvolveError } from "../core/errors.ts";
import type { Emit } from "../core/events.ts";
import { digest } from "../core/hash.ts";
import type { Budget } from "./budget.ts";
import type { ChatRequest, Model, Models, Role } from "./chat.ts";
import { endpointAt, requireKey } from "./endpoint.ts";
import { localSource } from "./local-source.ts";
import { knownPrices, type Price } from "./prices.ts";
import type { Provider } from "./remote/provider.ts";
import { ReplyCache } from "./reply-cache.ts";
import { LOCAL_MODEL, type ModelSettings, modelIds } from "./settings.ts";
import type { Source } from "./source.ts";
import { usableReplies } from "./usable-reply.ts";

export interface ConnectOptions {
  cacheFolder: string;
  /** The roles that will be called. Only their models need a key and are checked. */
  roles: Role[];
  signal?: AbortSignal;
  emit: Emit;
}

export interface Connection {
  prices: Record<Role, Price | null>;
  /** Models that spend from `budget`. They queue their calls, so callers can start any number at once. */
  models(budget: Budget, onUsage?: () => void): Models;
  close(): Promise<void>;
}

/** How long closing waits for replies that are already being paid for. */
const GRACE_MS = 10_000;

/** Checks the key and the models before anything is spent. */
export async function connect(settings: ModelSettings, options: ConnectOptions): Promise<Connection> {
  const { cacheFolder, roles, emit } = options;
  const ids = modelIds(settings);
  const endpoint = endpointAt(settings.baseUrl);
  const remoteRoles = roles.filter((role) => ids[role] !== LOCAL_MODEL);
  const key = remoteRoles.length > 0 ? await requireKey(endpoint, settings.keyFile) : undefined;
  const closing = new AbortController();
  const cache = await ReplyCache.open(cacheFolder, (error) => closing.abort(error));
  const signal = AbortSignal.any(options.signal ? [options.signal, closing.signal] : [closing.signal]);
  setMaxListeners(0, signal);
  const local = localSource(emit, signal);
  let provider: Provider | undefined;
  if (remoteRoles.length > 0) {
    const { openProvider } = await import("./remote/provider.ts");
    provider = await openProvider(settings, { endpoint, key, roles: remoteRoles, cacheFolder, signal, emit });
  }

  function sourceFor(role: Role): Source {
    if (ids[role] === LOCAL_MODEL) return local;
    if (provider) return provider.source(role);
    throw new Error(`The ${role} role was not named when connecting.`);
  }

  function modelFor(role: Role, budget: Budget, onUsage?: () => void): Model {
    return async (request) => {
      const source = sourceFor(role);
      return usableReplies(source.id, async (attempt) => {
        signal.throwIfAborted();
        const call = { request: attempt, role, budget, key: keyOf(source.identity(role), attempt) };
        return cache.draw(source, call).finally(onUsage);
      })(request);
    };
  }

  return {
    prices: await knownPrices(settings, cacheFolder),
    models: (budget, onUsage) => ({
      optimizer: modelFor("optimizer", budget, onUsage),
      eval: modelFor("eval", budget, onUsage),
      judge: modelFor("judge", budget, onUsage),
      writer: modelFor("writer", budget, onUsage),
    }),
    async close() {
      const closed = new EvolveError("The connection to the models is closed.");
      if (provider) await Promise.race([provider.drain(closed), sleep(GRACE_MS, undefined, { ref: false })]);
      closing.abort(closed);
      await Promise.all([local.close(), provider?.close(), cache.idle()]);
      // Last, so that a run never loses the old replies that it was about to read.
      if (!options.signal?.aborted) await cache.prune();
    },
  };
}

function keyOf(identity: unknown, { messages, tools, schema, maxTokens, temperature, sample }: ChatRequest): string {
  return digest(identity, messages, tools ?? [], schema, maxTokens, temperature, sample);
}
