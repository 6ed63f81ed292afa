// The second thread of a large scan. The build makes it an entry of its own, beside the code that starts it.
import { parentPort, workerData } from "node:worker_threads";
import type { Part } from "./format.ts";
import { withParts } from "./parts.ts";
import { claimed, type SharedWork, summarisePart } from "./summarise.ts";

const work: SharedWork = workerData;
const placeOf = (part: Pick<Part, "path" | "session"> | undefined): string => `${part?.path}\0${part?.session}`;

await withParts([...new Set(work.places.map(({ path }) => path))], async (parts) => {
  const byPlace = new Map(parts.map((part) => [placeOf(part), part]));
  for (const index of claimed(work)) {
    const part = byPlace.get(placeOf(work.places[index]));
    if (part) parentPort?.postMessage([index, summarisePart(part)]);
  }
});
