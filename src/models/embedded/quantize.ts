import { GGMLQuantizationType } from "@huggingface/gguf";

/** One of llama.cpp's ways to store numbers, in blocks of 32. */
export interface Encoding {
  type: GGMLQuantizationType;
  blockBytes: number;
  writeBlock(block: Float32Array, out: DataView, at: number): void;
}

const BLOCK = 32;

export const F32: Encoding = {
  type: GGMLQuantizationType.F32,
  blockBytes: 4 * BLOCK,
  writeBlock(block, out, at) {
    for (let i = 0; i < BLOCK; i++) out.setFloat32(at + 4 * i, block[i] as number, true);
  },
};

/** A 16-bit scale, then a signed byte for each weight. */
export const Q8_0: Encoding = {
  type: GGMLQuantizationType.Q8_0,
  blockBytes: 2 + BLOCK,
  writeBlock(block, out, at) {
    const scale = Math.abs(extreme(block)) / 127;
    const inverse = scale ? 1 / scale : 0;
    out.setUint16(at, halfBits(scale), true);
    for (let i = 0; i < BLOCK; i++) out.setInt8(at + 2 + i, (((block[i] as number) * inverse + 128.5) | 0) - 128);
  },
};

export const Q4_0: Encoding = {
  type: GGMLQuantizationType.Q4_0,
  blockBytes: 2 + BLOCK / 2,
  writeBlock(block, out, at) {
    const scale = extreme(block) / -8;
    const inverse = scale ? 1 / scale : 0;
    out.setUint16(at, halfBits(scale), true);
    for (let i = 0; i < BLOCK / 2; i++) {
      const low = Math.min(15, ((block[i] as number) * inverse + 8.5) | 0);
      const high = Math.min(15, ((block[i + BLOCK / 2] as number) * inverse + 8.5) | 0);
      out.setUint8(at + 2 + i, low | (high << 4));
    }
  },
};

export function encodedBytes(encoding: Encoding, weights: number): number {
  return (weights / BLOCK) * encoding.blockBytes;
}

/** Re-encodes bfloat16 weights, which are the upper halves of 32-bit floats. */
export function encode(encoding: Encoding, weights: Uint16Array): Uint8Array {
  const out = new DataView(new ArrayBuffer(encodedBytes(encoding, weights.length)));
  const block = new Float32Array(BLOCK);
  const bits = new Uint32Array(block.buffer);
  for (let start = 0, at = 0; start < weights.length; start += BLOCK, at += encoding.blockBytes) {
    for (let i = 0; i < BLOCK; i++) bits[i] = (weights[start + i] as number) << 16;
    encoding.writeBlock(block, out, at);
  }
  return new Uint8Array(out.buffer);
}

/** The value furthest from zero, with its sign. */
function extreme(block: Float32Array): number {
  let furthest = 0;
  for (let i = 0; i < BLOCK; i++) {
    const value = block[i] as number;
    if (Math.abs(value) > Math.abs(furthest)) furthest = value;
  }
  return furthest;
}

const single = new Float32Array(1);
const singleBits = new Uint32Array(single.buffer);

/** The nearest 16-bit float, which Node 20 cannot write. Scaling by 2^-112 lines up the two formats' exponents. */
function halfBits(value: number): number {
  single[0] = Math.abs(value) * 2 ** -112;
  return (value < 0 ? 0x8000 : 0) | (((singleBits[0] as number) + 0x1000) >>> 13);
}
