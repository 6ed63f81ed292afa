import { GGMLQuantizationType } from "@huggingface/gguf";

function half(bits: number) {
  const exponent = (bits >> 10) & 31;
  const fraction = (bits & 1023) / 1024;
  return (bits >> 15 ? -1 : 1) * (exponent ? (1 + fraction) * 2 ** (exponent - 15) : fraction * 2 ** -14);
}

/** The 32 weights of the block that `bytes` starts with, as llama.cpp reads them. */
export function decodeBlock(type: GGMLQuantizationType, bytes: Buffer) {
  const scale = half(bytes.readUInt16LE(0));
  return Array.from({ length: 32 }, (_, i) => {
    if (type === GGMLQuantizationType.F32) return bytes.readFloatLE(4 * i);
    if (type === GGMLQuantizationType.Q8_0) return scale * bytes.readInt8(2 + i);
    return scale * (((bytes[2 + (i % 16)] >> (i < 16 ? 0 : 4)) & 15) - 8);
  });
}
