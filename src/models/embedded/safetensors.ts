import { z } from "zod";

export interface Tensor {
  name: string;
  /** Outermost dimension first. */
  shape: number[];
}

/** A safetensors stream, read once from start to end. */
export interface Weights {
  /** In the order that their weights follow. */
  tensors: Tensor[];
  next(count: number): Promise<Uint16Array>;
}

const entrySchema = z.object({
  dtype: z.literal("BF16"),
  shape: z.array(z.number()),
  data_offsets: z.tuple([z.number(), z.number()]),
});

const MAX_HEADER_BYTES = 1_000_000;

export async function readSafetensors(chunks: AsyncIterator<Uint8Array>): Promise<Weights> {
  const read = exactReader(chunks);
  const headerBytes = Number(new DataView(await read(8)).getBigUint64(0, true));
  if (headerBytes > MAX_HEADER_BYTES) throw new Error("the file is not in the safetensors format");
  const { __metadata__, ...entries } = JSON.parse(new TextDecoder().decode(await read(headerBytes)));
  const tensors = Object.entries(z.record(z.string(), entrySchema).parse(entries))
    .sort(([, a], [, b]) => a.data_offsets[0] - b.data_offsets[0])
    .map(([name, { shape }]) => ({ name, shape }));
  return { tensors, next: async (count) => new Uint16Array(await read(2 * count)) };
}

function exactReader(chunks: AsyncIterator<Uint8Array>): (length: number) => Promise<ArrayBuffer> {
  let rest: Uint8Array = new Uint8Array();
  return async (length) => {
    const bytes = new Uint8Array(length);
    for (let filled = 0; filled < length; ) {
      if (rest.length === 0) {
        const chunk = await chunks.next();
        if (chunk.done) throw new Error("the file ends early");
        rest = chunk.value;
      }
      const part = rest.subarray(0, length - filled);
      bytes.set(part, filled);
      filled += part.length;
      rest = rest.subarray(part.length);
    }
    return bytes.buffer;
  };
}
