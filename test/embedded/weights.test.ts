import { once } from "node:events";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { basename, join } from "node:path";
import { GGMLQuantizationType, gguf } from "@huggingface/gguf";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { ProviderError } from "../../src/core/errors.ts";
import type { EvolveEvent } from "../../src/core/events.ts";
import { EMBEDDED_MODEL } from "../../src/models/embedded/name.ts";
import { fetchWeights } from "../../src/models/embedded/weights.ts";
import { tempFolder } from "../support/folders.ts";
import { keptIn } from "./cache.ts";
import { decodeBlock } from "./decode.ts";
import { FILES, TINY } from "./tiny-model.ts";

const WEIGHTS = FILES["model.safetensors"];
const quiet = { emit: () => {} };

afterEach(() => vi.unstubAllEnvs());

/** A hub and an empty cache. `firstAnswer` replaces the first answer for the weights. */
async function startHub(firstAnswer?: (response: ServerResponse) => void) {
  const weightRequests: (string | undefined)[] = [];
  const server = createServer(({ url = "", headers }, response) => {
    if (!url.startsWith("/tests/tiny/resolve/abc/")) return response.writeHead(404).end();
    if (url.endsWith(".safetensors") && weightRequests.push(headers.range) === 1 && firstAnswer) {
      return firstAnswer(response);
    }
    const start = Number(/\d+/.exec(headers.range ?? "0")?.[0]);
    response.writeHead(start ? 206 : 200).end(FILES[basename(url)].subarray(start));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const home = tempFolder();
  vi.stubEnv("XDG_CACHE_HOME", home);
  vi.stubEnv("HF_ENDPOINT", `http://127.0.0.1:${(server.address() as AddressInfo).port}/`);
  return { weightRequests, cache: join(home, "evolve-skill") };
}

async function readModel(path: string) {
  const { metadata, tensorInfos, tensorDataOffset } = await gguf(path, { allowLocalFile: true });
  const tensors = Object.fromEntries(tensorInfos.map((tensor) => [tensor.name, tensor]));
  const rowNumbers = (name: string, rowBytes: number, rows: number) => {
    const data = readFileSync(path).subarray(Number(tensorDataOffset + tensors[name].offset));
    const firstWeight = (row: number) => decodeBlock(tensors[name].dtype, data.subarray(row * rowBytes))[0];
    return Array.from({ length: rows }, (_, row) => Math.round(firstWeight(row)));
  };
  return { metadata, tensors, rowNumbers };
}

test("writes a GGUF file that describes the model and its tokenizer", async () => {
  await startHub();
  const { metadata, tensors } = await readModel(await fetchWeights(TINY, quiet));
  expect(metadata).toMatchObject({
    "general.architecture": "llama",
    "llama.rope.freq_base": 130000,
    "tokenizer.ggml.pre": "smollm",
    "tokenizer.ggml.tokens": ["<|im_start|>", "<|im_end|>", "Ġ", "7", "Ġ7"],
    "tokenizer.ggml.token_type": [3, 3, 1, 1, 1],
  });
  expect(tensors).toMatchObject({
    "token_embd.weight": { shape: [32n, 5n], dtype: GGMLQuantizationType.Q8_0 },
    "blk.0.ffn_down.weight": { shape: [64n, 32n], dtype: GGMLQuantizationType.Q4_0 },
    "output_norm.weight": { shape: [32n], dtype: GGMLQuantizationType.F32 },
  });
});

test("interleaves the halves of each query and key head, and moves nothing else", async () => {
  await startHub();
  const { rowNumbers } = await readModel(await fetchWeights(TINY, quiet));
  const head = [1, 9, 2, 10, 3, 11, 4, 12, 5, 13, 6, 14, 7, 15, 8, 16];
  const interleaved = [...head, ...head.map((row) => row + 16)];
  expect(rowNumbers("blk.0.attn_q.weight", 18, 32)).toEqual(interleaved);
  expect(rowNumbers("blk.0.attn_k.weight", 18, 32)).toEqual(interleaved);
  expect(rowNumbers("blk.0.attn_v.weight", 18, 32)).toEqual(interleaved.toSorted((a, b) => a - b));
  expect(rowNumbers("token_embd.weight", 34, 5)).toEqual([1, 2, 3, 4, 5]);
});

test("downloads once for runs that overlap or follow, and reports progress", async () => {
  const { weightRequests, cache } = await startHub();
  const events: EvolveEvent[] = [];
  const watch = { emit: (event: EvolveEvent) => events.push(event) };
  await Promise.all([fetchWeights(TINY, watch), fetchWeights(TINY, watch)]);
  await fetchWeights(TINY, watch);
  expect(weightRequests).toHaveLength(1);
  expect(keptIn(cache)).toEqual([`${EMBEDDED_MODEL}.gguf`]);
  expect(events.at(-1)).toEqual({ type: "progress", done: WEIGHTS.length, total: WEIGHTS.length });
});

test("resumes a dropped connection where it stopped", async () => {
  let dropped: ServerResponse | undefined;
  const { weightRequests } = await startHub((response) => {
    dropped = response;
    response.write(WEIGHTS.subarray(0, 3001));
  });
  await fetchWeights(TINY, { emit: ({ type }) => type === "progress" && dropped?.destroy() });
  expect(weightRequests).toEqual([undefined, "bytes=3001-"]);
});

test("asks a busy hub again", async () => {
  const { weightRequests } = await startHub((response) => response.writeHead(503).end());
  await fetchWeights(TINY, quiet);
  expect(weightRequests).toHaveLength(2);
});

test.each([
  ["answered 403", 403, Buffer.alloc(0)],
  ["checksum", 200, WEIGHTS.subarray(0, -10)],
  ["checksum", 200, Buffer.concat([WEIGHTS.subarray(0, -1), Buffer.of(1)])],
  ["longer than the model|checksum", 200, Buffer.concat([WEIGHTS, Buffer.of(1)])],
  ["not in the safetensors format", 200, Buffer.from("<html>Sign in to this network</html>")],
])("a bad download (%s) leaves nothing, and the next run works", async (cause, status, body) => {
  const { cache } = await startHub((response) => response.writeHead(status).end(body));
  const error = await fetchWeights(TINY, quiet).catch((error) => error);
  expect(error).toBeInstanceOf(ProviderError);
  expect(error.message).toMatch(new RegExp(cause));
  expect(keptIn(cache)).toEqual([]);
  await fetchWeights(TINY, quiet);
  expect(keptIn(cache)).toHaveLength(1);
});

test("an interrupt rejects with its reason and leaves nothing", async () => {
  const { cache } = await startHub((response) => response.write(WEIGHTS.subarray(0, 3000)));
  const controller = new AbortController();
  const reason = new Error("interrupted");
  const emit = ({ type }: EvolveEvent) => type === "progress" && controller.abort(reason);
  await expect(fetchWeights(TINY, { emit, signal: controller.signal })).rejects.toBe(reason);
  expect(keptIn(cache)).toEqual([]);
});

test("clears what a killed run left behind", async () => {
  const { cache } = await startHub();
  const path = join(cache, `${EMBEDDED_MODEL}.gguf`);
  mkdirSync(cache, { recursive: true });
  writeFileSync(`${path}.partial`, "half a model");
  await fetchWeights(TINY, quiet);
  expect(keptIn(cache)).toEqual([basename(path)]);
});
