// The page's script is the source text of these functions, which every way of loading this module can give. So they use
// nothing but each other and the browser, and declare no inner function by name, for which a loader may add a helper.

import type { FilePatch } from "./patch-parts.ts";

/** A range in a `@@` line. An empty one is named by the line before it. */
function rangeOf(start: number, count: number): string {
  return `${count === 0 ? start - 1 : start},${count}`;
}

/** The patch of the chosen hunks. Each region's place in the new file allows for the hunks that were left out. */
export function chosenPatch(files: FilePatch[], chosen: number[]): string {
  let patch = "";
  for (const { header, regions } of files) {
    let body = "";
    let shift = 0;
    for (const { start, parts } of regions) {
      if (!parts.some((part) => typeof part !== "string" && chosen.includes(part.id))) continue;
      const text = parts
        .map((part) => (typeof part === "string" ? part : chosen.includes(part.id) ? part.taken : part.left))
        .join("");
      const marks = text.split("\n").map((line) => line[0]);
      const before = marks.filter((mark) => mark === " " || mark === "-").length;
      const after = marks.filter((mark) => mark === " " || mark === "+").length;
      body += `@@ -${rangeOf(start, before)} +${rangeOf(start + shift, after)} @@\n${text}`;
      shift += after - before;
    }
    if (body) patch += header + body;
  }
  return patch;
}

function offerPatch(files: FilePatch[], boxes: HTMLInputElement[], link: HTMLAnchorElement, status: Element): void {
  const chosen = boxes.filter((box) => box.checked).map((box) => Number(box.value));
  const isWhole = chosen.length === boxes.length;
  const count = `${chosen.length} of ${boxes.length} hunks`;
  // Git skips whatever comes before the first file.
  const warning = isWhole
    ? ""
    : `NOT MEASURED: ${count} of diff.patch. Its verdict and checks do not cover this part.\n\n`;
  URL.revokeObjectURL(link.href);
  link.href = URL.createObjectURL(new Blob([warning, chosenPatch(files, chosen)], { type: "text/x-diff" }));
  link.download = isWhole ? "diff.patch" : "not-measured.patch";
  link.textContent = `Download ${link.download}`;
  link.hidden = chosen.length === 0;
  document.body.classList.toggle("partial", !isWhole);
  if (isWhole) status.textContent = "This is the whole change. Untick a hunk to leave it out.";
  else if (chosen.length === 0) status.textContent = "No hunk is ticked, so there is nothing to apply.";
  else status.textContent = `Not measured: ${count}. The verdict and the checks hold only for the whole change.`;
}

function start(): void {
  const boxes = [...document.querySelectorAll<HTMLInputElement>(".hunk input")];
  const link = document.querySelector<HTMLAnchorElement>("#download");
  const status = document.querySelector("#choice");
  if (!link || !status) return;
  const files: FilePatch[] = JSON.parse(link.dataset.files ?? "");
  for (const box of boxes) box.hidden = false;
  // A browser that goes back to the page restores its ticks just before `pageshow`.
  for (const event of ["pageshow", "change"]) addEventListener(event, () => offerPatch(files, boxes, link, status));
}

export const SCRIPT = `${[rangeOf, chosenPatch, offerPatch].join("\n")}\n(${start})();`;
