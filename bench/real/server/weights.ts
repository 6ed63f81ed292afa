import { createWriteStream } from "node:fs";
import { json } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { GGUFValueType } from "@huggingface/gguf";
import { z } from "zod";
import { buildOnce, cachePath, type Watch } from "../../../src/models/embedded/cache.ts";
import { convertToGguf } from "../../../src/models/embedded/convert.ts";
import {
  configSchema,
  ggufMetadata,
  type Metadata,
  type ModelDescription,
  tokenizerSchema,
} from "../../../src/models/embedded/gguf-metadata.ts";
import { download, hubAddress } from "../../../src/models/embedded/hub.ts";
import { readSafetensors, type Weights } from "../../../src/models/embedded/safetensors.ts";

/** A model that the product does not embed. */
export interface Release {
  name: string;
  revision: string;
  sha256: Record<string, string>;
  metadata(config: ModelDescription["config"], tokenizer: unknown): Metadata;
}

export const SMOLLM2_360M: Release = {
  name: "SmolLM2-360M-Instruct",
  revision: "a10cc1512eabd3dde888204e902eca88bddb4951",
  sha256: {
    "config.json": "224f72354f10d617a359cc82ad15a3c96e866b9b2ffadb81997eeea9e88e22ee",
    "tokenizer.json": "9ca9acddb6525a194ec8ac7a87f24fbba7232a9a15ffa1af0c1224fcd888e47c",
    "model.safetensors": "e6bffe7435d7ddc10fd3b9a9efd429dafbacb1cb17015fb5562664e7532bf86e",
  },
  metadata: (config, tokenizer) => ggufMetadata({ config, tokenizer: tokenizerSchema.parse(tokenizer) }),
};

export const SMOLLM3: Release = {
  name: "SmolLM3-3B",
  revision: "fcdab600285a1a9288ed2b08a38e2499bb9cca79",
  sha256: {
    "config.json": "c72b1031274ff4626e434d0019e88e95a767460135db9ee492eb80652b786af1",
    "tokenizer.json": "7b6a500b662a34eb3f0374db856ba4ad7de4c81040571d78dc0d357238930005",
    "model-00001-of-00002.safetensors": "e5eed4113a925264c33e3cdf76cd9f547c06a207ef2270914a7274a2bf685ffd",
    "model-00002-of-00002.safetensors": "6c3ad90646457295723e4da5ee8afac47006e20407b122df5174693dd8d68a43",
  },
  metadata: smolLm3Metadata,
};

/** The path of the model's GGUF file, which the first use downloads and converts. */
export async function fetchRelease(release: Release, watch: Watch): Promise<string> {
  const path = cachePath(`${release.name}-Q4_0.gguf`);
  await buildOnce(path, watch, (draft) => pipeline(ggufOf(release), createWriteStream(draft)));
  return path;
}

async function* ggufOf({ name, revision, sha256, metadata }: Release): AsyncGenerator<Uint8Array> {
  const folder = `${hubAddress()}/HuggingFaceTB/${name}/resolve/${revision}`;
  const open = (file: string) => download({ url: `${folder}/${file}`, sha256: sha256[file] ?? "" });
  const config = configSchema.parse(await json(open("config.json")));
  const described = metadata(config, await json(open("tokenizer.json")));
  const shards = Object.keys(sha256)
    .filter((file) => file.endsWith(".safetensors"))
    .map(open);
  yield* convertToGguf(config, described, joined(await Promise.all(shards.map(readSafetensors))));
  // Reading past the last weight is what checks a checksum.
  await Promise.all(shards.map((shard) => shard.next()));
}

/** No tensor spans two shards, so neither does a read. */
function joined(shards: Weights[]): Weights {
  const unread = shards.map((shard) => ({
    shard,
    left: shard.tensors.reduce((sum, { shape }) => sum + shape.reduce((a, b) => a * b), 0),
  }));
  return {
    tensors: shards.flatMap(({ tensors }) => tensors),
    next(count) {
      const current = unread.find(({ left }) => left > 0);
      if (!current) throw new Error("the weights end early");
      current.left -= count;
      return current.shard.next(count);
    },
  };
}

const llama3TokenizerSchema = z.object({
  added_tokens: z.array(z.object({ id: z.number(), content: z.string(), special: z.boolean() })),
  model: z.object({ vocab: z.record(z.string(), z.number()), merges: z.array(z.array(z.string())) }),
});

const USER_DEFINED_TOKEN = 4;

/** SmolLM3 has a Llama's tensors under another architecture's name, and Llama 3's tokenizer. */
function smolLm3Metadata(config: ModelDescription["config"], published: unknown): Metadata {
  const { added_tokens, model } = llama3TokenizerSchema.parse(published);
  const vocab = { ...model.vocab, ...Object.fromEntries(added_tokens.map(({ content, id }) => [content, id])) };
  const merges = model.merges.map((pair) => pair.join(" "));
  const llama = ggufMetadata({ config, tokenizer: { added_tokens, model: { vocab, merges } } });
  // Tags such as <tool_call> are one token each, but unlike the turn markers they belong in the text.
  const tokenTypes = llama["tokenizer.ggml.token_type"]?.value as number[];
  for (const { id, special } of added_tokens) if (!special) tokenTypes[id] = USER_DEFINED_TOKEN;
  return {
    ...Object.fromEntries(Object.entries(llama).map(([key, entry]) => [key.replace(/^llama\./, "smollm3."), entry])),
    "general.architecture": { type: GGUFValueType.STRING, value: "smollm3" },
    "tokenizer.ggml.pre": { type: GGUFValueType.STRING, value: "smaug-bpe" },
  };
}
