import { closeSync, openSync, readSync } from "node:fs";
import { Decompress } from "fzstd";

/** The chunk is valid only during the call. */
type ChunkSink = (chunk: Buffer) => void;

const ZSTD_MAGIC = 0xfd2fb528;
const NEWLINE = 0x0a;

// One buffer serves every file: reading is synchronous, and a small buffer stays in the processor's cache.
const shared = Buffer.allocUnsafe(256 * 1024);

function withFile<T>(path: string, use: (file: number) => T): T {
  const file = openSync(path, "r");
  try {
    return use(file);
  } finally {
    closeSync(file);
  }
}

export function firstBytes(path: string, length: number): Buffer {
  const bytes = Buffer.alloc(length);
  return withFile(path, (file) => bytes.subarray(0, readSync(file, bytes)));
}

/** UTF-16, which PowerShell writes when output is redirected, becomes UTF-8. */
function transcoding(encoding: string, sink: ChunkSink): ChunkSink {
  const decoder = new TextDecoder(encoding);
  return (chunk) => sink(Buffer.from(decoder.decode(chunk, { stream: true })));
}

/** Streams a file as UTF-8, whether it is plain, UTF-16 or compressed with Zstandard. */
export function readChunks(path: string, sink: ChunkSink): void {
  withFile(path, (file) => {
    let size = readSync(file, shared);
    const magic = size >= 4 ? shared.readUInt32LE() : 0;
    const encoding = { 65279: "utf-16le", 65534: "utf-16be" }[magic & 0xffff];
    const zstd = magic === ZSTD_MAGIC ? new Decompress((data) => sink(Buffer.from(data))) : undefined;
    const plain = encoding ? transcoding(encoding, sink) : sink;
    for (; size > 0; size = readSync(file, shared)) {
      // The decompressor holds on to its input, so it gets a copy.
      if (zstd) zstd.push(new Uint8Array(shared.subarray(0, size)));
      else plain(shared.subarray(0, size));
    }
    zstd?.push(new Uint8Array(), true);
  });
}

/** Gathers pieces up to a limit. Past it they are let go, so memory stays bounded. */
export class Pieces {
  size = 0;
  private pieces: Buffer[] = [];
  private readonly limit: number;

  constructor(limit: number) {
    this.limit = limit;
  }

  add(piece: Buffer): void {
    this.size += piece.length;
    if (this.size > this.limit) this.pieces = [];
    else this.pieces.push(Buffer.from(piece));
  }

  /** Undefined when the limit was passed. */
  take(): Buffer | undefined {
    const whole = this.size > this.limit ? undefined : Buffer.concat(this.pieces);
    this.pieces = [];
    this.size = 0;
    return whole;
  }
}

/** Cuts chunks into lines. A line over the limit arrives as undefined. */
export function lineSplitter(
  limit: number,
  onLine: (line: Buffer | undefined) => void,
): { push: ChunkSink; end(): void } {
  const unfinished = new Pieces(limit);
  return {
    push(chunk) {
      let start = 0;
      for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, start)) {
        const piece = chunk.subarray(start, end);
        start = end + 1;
        if (unfinished.size > 0) unfinished.add(piece);
        onLine(unfinished.size > 0 ? unfinished.take() : piece);
      }
      if (start < chunk.length) unfinished.add(chunk.subarray(start));
    },
    end() {
      if (unfinished.size > 0) onLine(unfinished.take());
    },
  };
}
