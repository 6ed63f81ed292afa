import { createWriteStream } from "node:fs";
import { json } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { messageOf, ProviderError } from "../../core/errors.ts";
import type { Emit } from "../../core/events.ts";
import { buildOnce, cachePath, type Watch } from "./cache.ts";
import { convertToGguf } from "./convert.ts";
import { configSchema, ggufMetadata, tokenizerSchema } from "./gguf-metadata.ts";
import { download, hubAddress } from "./hub.ts";
import { EMBEDDED_MODEL } from "./name.ts";
import { readSafetensors } from "./safetensors.ts";

type FileName = "config.json" | "tokenizer.json" | "model.safetensors";

/** A model as its publisher released it. */
export interface Release {
  repository: string;
  revision: string;
  weightBytes: number;
  sha256: Record<FileName, string>;
}

export const SMOLLM2: Release = {
  repository: "HuggingFaceTB/SmolLM2-1.7B-Instruct",
  revision: "31b70e2e869a7173562077fd711b654946d38674",
  weightBytes: 3_422_777_952,
  sha256: {
    "config.json": "994f50b16abb4ae00880baefe03c10260b5bd608d2bf586f7056ca05a534feea",
    "tokenizer.json": "9ca9acddb6525a194ec8ac7a87f24fbba7232a9a15ffa1af0c1224fcd888e47c",
    "model.safetensors": "f55217be716b6a997b97b9d8d7eb6fad02e00858f5010ec24f64603c3a98a0e8",
  },
};

/** The path of the model's GGUF file, which the first use downloads and converts in one pass. */
export async function fetchWeights(release: Release, watch: Watch): Promise<string> {
  const path = cachePath(`${EMBEDDED_MODEL}.gguf`);
  try {
    await buildOnce(path, watch, (draft) => {
      const size = `${(release.weightBytes / 1e9).toFixed(1)} GB`;
      watch.emit({ type: "notice", message: `The local model is downloaded once (${size}) and kept as ${path}.` });
      watch.emit({ type: "stage", stage: "prepare", detail: `downloading ${release.repository}` });
      return pipeline(ggufOf(release, watch), createWriteStream(draft, { flush: true }));
    });
    return path;
  } catch (cause) {
    watch.signal?.throwIfAborted();
    throw new ProviderError(`Could not fetch ${release.repository} from ${hubAddress()}: ${messageOf(cause)}`, {
      hint: "Check the connection and that 1.2 GB of disk is free, then run again. HF_ENDPOINT names a mirror, and XDG_CACHE_HOME another folder.",
      cause,
    });
  }
}

async function* ggufOf(release: Release, { emit, signal }: Watch): AsyncGenerator<Uint8Array> {
  const folder = `${hubAddress()}/${release.repository}/resolve/${release.revision}`;
  const open = (name: FileName): AsyncGenerator<Uint8Array> =>
    download({ url: `${folder}/${name}`, sha256: release.sha256[name] }, signal);
  const config = configSchema.parse(await json(open("config.json")));
  const tokenizer = tokenizerSchema.parse(await json(open("tokenizer.json")));
  const chunks = withProgress(open("model.safetensors"), release.weightBytes, emit);
  try {
    yield* convertToGguf(config, ggufMetadata({ config, tokenizer }), await readSafetensors(chunks));
    // Reading past the last weight is what checks the checksum.
    if (!(await chunks.next()).done) throw new Error("the download is longer than the model");
  } finally {
    await chunks.return(undefined);
  }
}

async function* withProgress(chunks: AsyncIterable<Uint8Array>, total: number, emit: Emit): AsyncGenerator<Uint8Array> {
  const percent = (bytes: number): number => Math.floor((100 * bytes) / total);
  let done = 0;
  for await (const chunk of chunks) {
    done += chunk.length;
    if (percent(done) > percent(done - chunk.length)) emit({ type: "progress", done, total });
    yield chunk;
  }
}
