import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { EvolveError, messageOf } from "../../core/errors.ts";
import { Budget } from "../../models/budget.ts";
import type { Role } from "../../models/chat.ts";
import { connect } from "../../models/connect.ts";
import { endpointAt, requireKey } from "../../models/endpoint.ts";
import { LOCAL_MODEL, type ModelSettings, modelIds } from "../../models/settings.ts";
import type { Checkup, Problem } from "./checkup.ts";

const PROBE_CAP = { cost: 0.1, calls: 12 };

function problemFrom(where: string, error: unknown): Problem {
  if (!(error instanceof EvolveError)) throw error;
  return { where, message: messageOf(error), remedy: error.hint ?? "Choose another model, or try again later." };
}

/** Only a reply shows that a key has credit and a model is served. The cache is a new one, so that the call is made. */
async function probe(settings: ModelSettings, role: Role, signal: AbortSignal | undefined): Promise<void> {
  const cacheFolder = await mkdtemp(join(tmpdir(), "evolve-skill-"));
  try {
    const connection = await connect(settings, { cacheFolder, roles: [role], signal, emit: () => {} });
    const model = connection.models(new Budget(PROBE_CAP))[role];
    const messages = [{ role: "user" as const, content: "Reply with the one word: ready" }];
    await model({ messages, maxTokens: 32, temperature: 0, sample: "doctor" }).finally(connection.close);
  } finally {
    await rm(cacheFolder, { recursive: true, force: true });
  }
}

export async function checkProvider(
  settings: ModelSettings & { dryRun?: boolean; signal?: AbortSignal },
): Promise<Checkup[]> {
  const ids = modelIds(settings);
  const hosted = new Map((["judge", "eval", "optimizer"] as const).map((role) => [ids[role], role]));
  hosted.delete(LOCAL_MODEL);
  const models = (summary: string, problems: Problem[] = []): Checkup => ({ area: "models", summary, problems });
  if (hosted.size === 0) return [models("the embedded model, which needs no key")];

  const endpoint = endpointAt(settings.baseUrl);
  const names = [...hosted.keys()].join(", ");
  let key: Checkup;
  try {
    const found = await requireKey(endpoint, settings.keyFile);
    key = { area: "key", summary: `${found ? "found" : "none"} for ${endpoint.url}`, problems: [] };
  } catch (error) {
    key = { area: "key", summary: "not usable", problems: [problemFrom(endpoint.url, error)] };
  }
  if (settings.dryRun || key.problems.length > 0) return [key, models(`not called: ${names}`)];
  const problems = await Promise.all(
    [...hosted].map(([id, role]) =>
      probe(settings, role, settings.signal).then(
        () => [],
        (error: unknown) => [problemFrom(id, error)],
      ),
    ),
  );
  return [key, models(`one short call each to ${names}`, problems.flat())];
}
