import { ggufHeader, type Metadata, type ModelDescription } from "./gguf-metadata.ts";
import { type Encoding, encode, encodedBytes, F32, Q4_0, Q8_0 } from "./quantize.ts";
import type { Tensor, Weights } from "./safetensors.ts";

const ALIGNMENT = 32;

const GGUF_NAMES: Record<string, string> = {
  embed_tokens: "token_embd",
  norm: "output_norm",
  input_layernorm: "attn_norm",
  post_attention_layernorm: "ffn_norm",
  "self_attn.q_proj": "attn_q",
  "self_attn.k_proj": "attn_k",
  "self_attn.v_proj": "attn_v",
  "self_attn.o_proj": "attn_output",
  "mlp.gate_proj": "ffn_gate",
  "mlp.up_proj": "ffn_up",
  "mlp.down_proj": "ffn_down",
};

interface StoredTensor extends Tensor {
  encoding: Encoding;
  count: number;
  bytes: number;
}

/** Turns a Llama model's weights into a quantised GGUF file, holding one attention head's rows at a time. */
export async function* convertToGguf(
  config: ModelDescription["config"],
  metadata: Metadata,
  weights: Weights,
): AsyncGenerator<Uint8Array> {
  const tensors = weights.tensors.map(storedAs);
  const header = Buffer.concat([ggufHeader(metadata, tensors.length), ...tensorList(tensors)]);
  yield header;
  yield padding(header.length);
  const headRows = config.hidden_size / config.num_attention_heads;
  for (const { name, shape, encoding, count, bytes } of tensors) {
    const columns = shape.at(-1) ?? count;
    const rotary = /\.attn_[qk]\./.test(name);
    for (let done = 0; done < count; done += headRows * columns) {
      const rows = await weights.next(Math.min(headRows * columns, count - done));
      yield encode(encoding, rotary ? interleaveHalves(rows, columns) : rows);
    }
    yield padding(bytes);
  }
}

function storedAs({ name, shape }: Tensor): StoredTensor {
  const [, layer, part = ""] = /^model\.(?:layers\.(\d+)\.)?(.+)\.weight$/.exec(name) ?? [];
  const kind = GGUF_NAMES[part];
  if (!kind) throw new Error(`${name} is not part of a Llama model`);
  // The embeddings also choose each output token, so they keep more bits than the layers.
  const matrixEncoding = layer ? Q4_0 : Q8_0;
  const encoding = shape.length === 1 ? F32 : matrixEncoding;
  const count = shape.reduce((product, size) => product * size, 1);
  const bytes = encodedBytes(encoding, count);
  return { name: `${layer ? `blk.${layer}.` : ""}${kind}.weight`, shape, encoding, count, bytes };
}

function* tensorList(tensors: StoredTensor[]): Generator<Uint8Array> {
  let offset = 0;
  for (const { name, shape, encoding, bytes } of tensors) {
    yield* [uint64(name.length), Buffer.from(name), uint32(shape.length), ...shape.toReversed().map(uint64)];
    yield* [uint32(encoding.type), uint64(offset)];
    offset += bytes + padding(bytes).length;
  }
}

/** Transformers rotates a head's row i with row i + half; llama.cpp rotates neighbouring rows. */
function interleaveHalves(head: Uint16Array, columns: number): Uint16Array {
  const rows = head.length / columns;
  const interleaved = new Uint16Array(head.length);
  for (let row = 0; row < rows; row++) {
    const source = (row >> 1) + (row % 2) * (rows / 2);
    interleaved.set(head.subarray(source * columns, (source + 1) * columns), row * columns);
  }
  return interleaved;
}

function padding(length: number): Uint8Array {
  return new Uint8Array((ALIGNMENT - (length % ALIGNMENT)) % ALIGNMENT);
}

function uint32(value: number): Uint8Array {
  return new Uint8Array(Uint32Array.of(value).buffer);
}

function uint64(value: number): Uint8Array {
  return new Uint8Array(BigUint64Array.of(BigInt(value)).buffer);
}
