import { type GGUFTypedMetadata, GGUFValueType, serializeGgufMetadata } from "@huggingface/gguf";
import { z } from "zod";

export const configSchema = z.object({
  hidden_size: z.number(),
  intermediate_size: z.number(),
  max_position_embeddings: z.number(),
  num_attention_heads: z.number(),
  num_key_value_heads: z.number(),
  num_hidden_layers: z.number(),
  rms_norm_eps: z.number(),
  rope_theta: z.number(),
  bos_token_id: z.number(),
  eos_token_id: z.number(),
});

export const tokenizerSchema = z.object({
  added_tokens: z.array(z.object({ id: z.number() })),
  model: z.object({ vocab: z.record(z.string(), z.number()), merges: z.array(z.string()) }),
});

/** The publisher's config.json and tokenizer.json. */
export interface ModelDescription {
  config: z.infer<typeof configSchema>;
  tokenizer: z.infer<typeof tokenizerSchema>;
}

const NORMAL_TOKEN = 1;
const CONTROL_TOKEN = 3;
const { ARRAY, BOOL, FLOAT32, INT32, STRING, UINT32, UINT64 } = GGUFValueType;

export type Metadata = Record<string, { type: GGUFValueType; subType?: GGUFValueType; value: unknown }>;

/** What llama.cpp needs to know of a model besides its weights. */
export function ggufMetadata({ config, tokenizer }: ModelDescription): Metadata {
  const tokens = Object.entries(tokenizer.model.vocab).sort(([, a], [, b]) => a - b);
  const control = new Set(tokenizer.added_tokens.map(({ id }) => id));
  const tokenTypes = tokens.map(([, id]) => (control.has(id) ? CONTROL_TOKEN : NORMAL_TOKEN));
  return {
    "general.architecture": { type: STRING, value: "llama" },
    "llama.block_count": { type: UINT32, value: config.num_hidden_layers },
    "llama.context_length": { type: UINT32, value: config.max_position_embeddings },
    "llama.embedding_length": { type: UINT32, value: config.hidden_size },
    "llama.feed_forward_length": { type: UINT32, value: config.intermediate_size },
    "llama.attention.head_count": { type: UINT32, value: config.num_attention_heads },
    "llama.attention.head_count_kv": { type: UINT32, value: config.num_key_value_heads },
    "llama.attention.layer_norm_rms_epsilon": { type: FLOAT32, value: config.rms_norm_eps },
    "llama.rope.freq_base": { type: FLOAT32, value: config.rope_theta },
    "tokenizer.ggml.model": { type: STRING, value: "gpt2" },
    "tokenizer.ggml.pre": { type: STRING, value: "smollm" },
    "tokenizer.ggml.tokens": { type: ARRAY, subType: STRING, value: tokens.map(([text]) => text) },
    "tokenizer.ggml.token_type": { type: ARRAY, subType: INT32, value: tokenTypes },
    "tokenizer.ggml.merges": { type: ARRAY, subType: STRING, value: tokenizer.model.merges },
    "tokenizer.ggml.bos_token_id": { type: UINT32, value: config.bos_token_id },
    "tokenizer.ggml.eos_token_id": { type: UINT32, value: config.eos_token_id },
    "tokenizer.ggml.add_bos_token": { type: BOOL, value: false },
    "tokenizer.chat_template": { type: STRING, value: "chatml" },
  };
}

/** The start of a GGUF file, up to its list of tensors. */
export function ggufHeader(metadata: Metadata, tensorCount: number): Uint8Array {
  const counts = { version: { type: UINT32, value: 3 }, tensor_count: { type: UINT64, value: BigInt(tensorCount) } };
  // The tensor list follows directly, so no padding belongs here.
  return serializeGgufMetadata({ ...counts, ...metadata } as unknown as GGUFTypedMetadata, { alignment: 1 });
}
