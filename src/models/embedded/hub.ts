import { createHash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";

export interface HubFile {
  url: string;
  sha256: string;
}

/** The hub answered, and asking again would not help. */
class Refusal extends Error {}

const RETRIES = 3;
const RETRY_PAUSE_MS = 250;

export function hubAddress(): string {
  return (process.env.HF_ENDPOINT?.trim() || "https://huggingface.co").replace(/\/+$/, "");
}

/** A file's bytes. A dropped connection resumes where it stopped; the stream ends well only if the checksum matches. */
export async function* download({ url, sha256 }: HubFile, signal?: AbortSignal): AsyncGenerator<Uint8Array> {
  const hash = createHash("sha256");
  let received = 0;
  for (let failures = 0; ; ) {
    try {
      for await (const chunk of await bytesFrom(url, received, signal)) {
        hash.update(chunk);
        received += chunk.length;
        failures = 0;
        yield chunk;
      }
      break;
    } catch (error) {
      if (error instanceof Refusal || signal?.aborted || failures === RETRIES) throw error;
      await sleep(RETRY_PAUSE_MS * 4 ** failures++, undefined, { signal });
    }
  }
  if (hash.digest("hex") !== sha256) throw new Error("the download does not match the publisher's checksum");
}

async function bytesFrom(url: string, start: number, signal?: AbortSignal): Promise<AsyncIterable<Uint8Array>> {
  const response = await fetch(url, { signal, headers: start ? { range: `bytes=${start}-` } : {} });
  if (response.body && response.status === (start ? 206 : 200)) return response.body;
  await response.body?.cancel();
  if (response.ok) throw new Refusal("the connection dropped, and the server cannot resume a download");
  const message = `the server answered ${response.status}`;
  throw response.status === 429 || response.status >= 500 ? new Error(message) : new Refusal(message);
}
