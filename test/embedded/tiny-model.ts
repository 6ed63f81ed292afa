import { createHash } from "node:crypto";

export const WIDTH = 32;
export const HEAD_ROWS = 16;

const SHAPES: Record<string, number[]> = {
  "model.embed_tokens.weight": [5, WIDTH],
  "model.layers.0.input_layernorm.weight": [WIDTH],
  "model.layers.0.mlp.down_proj.weight": [WIDTH, 2 * WIDTH],
  "model.layers.0.self_attn.k_proj.weight": [WIDTH, WIDTH],
  "model.layers.0.self_attn.q_proj.weight": [WIDTH, WIDTH],
  "model.layers.0.self_attn.v_proj.weight": [WIDTH, WIDTH],
  "model.norm.weight": [WIDTH],
};

export function bfloat16(values: number[]) {
  return Uint16Array.from(new Uint32Array(Float32Array.from(values).buffer), (bits) => bits >>> 16);
}

/** Every weight is its row's number, counted from 1, so that a moved row shows. */
function safetensors() {
  const header: Record<string, unknown> = { __metadata__: { format: "pt" } };
  const data: Buffer[] = [];
  let offset = 0;
  // Stored in the opposite order to the header's, which the format allows.
  for (const name of Object.keys(SHAPES)) header[name] = null;
  for (const [name, shape] of Object.entries(SHAPES).reverse()) {
    const count = shape.reduce((a, b) => a * b);
    const values = Array.from({ length: count }, (_, index) => 1 + Math.floor(index / (shape.at(-1) ?? 1)));
    data.push(Buffer.from(bfloat16(values).buffer));
    header[name] = { dtype: "BF16", shape, data_offsets: [offset, offset + 2 * count] };
    offset += 2 * count;
  }
  const text = Buffer.from(JSON.stringify(header));
  return Buffer.concat([Buffer.from(BigUint64Array.of(BigInt(text.length)).buffer), text, ...data]);
}

const config = {
  hidden_size: WIDTH,
  intermediate_size: 2 * WIDTH,
  max_position_embeddings: 128,
  num_attention_heads: WIDTH / HEAD_ROWS,
  num_key_value_heads: WIDTH / HEAD_ROWS,
  num_hidden_layers: 1,
  rms_norm_eps: 1e-5,
  rope_theta: 130000,
  bos_token_id: 0,
  eos_token_id: 1,
};

const tokenizer = {
  added_tokens: [{ id: 0 }, { id: 1 }],
  // JavaScript lists the key "7" first, whatever its id.
  model: { vocab: { "<|im_start|>": 0, "<|im_end|>": 1, Ġ: 2, "7": 3, Ġ7: 4 }, merges: ["Ġ 7"] },
};

export const FILES: Record<string, Buffer> = {
  "config.json": Buffer.from(JSON.stringify(config)),
  "tokenizer.json": Buffer.from(JSON.stringify(tokenizer)),
  "model.safetensors": safetensors(),
};

const sha256 = (name: string) => createHash("sha256").update(FILES[name]).digest("hex");

export const TINY = {
  repository: "tests/tiny",
  revision: "abc",
  weightBytes: FILES["model.safetensors"].length,
  sha256: {
    "config.json": sha256("config.json"),
    "tokenizer.json": sha256("tokenizer.json"),
    "model.safetensors": sha256("model.safetensors"),
  },
};
