import { dirname } from "node:path";
import { messageOf, ProviderError } from "../../core/errors.ts";
import type { Watch } from "./cache.ts";
import { type ChatServer, serveChat } from "./chat-server.ts";
import { loadModel } from "./llama.ts";
import { EMBEDDED_MODEL } from "./name.ts";
import { fetchRuntime, USE_A_SERVER } from "./runtime.ts";
import { fetchWeights, SMOLLM2 } from "./weights.ts";

export interface EmbeddedModel extends ChatServer {
  id: string;
}

/** Loads the model behind `--model local`. The first use fetches its runtime and weights into the user's cache folder. */
export async function openEmbeddedModel(watch: Watch): Promise<EmbeddedModel> {
  const runtime = await fetchRuntime(watch);
  const weights = await fetchWeights(SMOLLM2, watch);
  watch.emit({ type: "stage", stage: "prepare", detail: `loading ${EMBEDDED_MODEL}` });
  try {
    return { id: EMBEDDED_MODEL, ...serveChat(await loadModel(runtime, weights)) };
  } catch (cause) {
    throw new ProviderError(`Could not load the local model: ${messageOf(cause)}`, {
      hint: `It needs 3 GB of free memory. If its files are damaged, delete ${dirname(weights)} and run again. ${USE_A_SERVER}`,
      cause,
    });
  }
}
