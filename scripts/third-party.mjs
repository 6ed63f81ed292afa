import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

const PACKAGE_FOLDER = /^.*node_modules\/(?:@[^/]+\/)?[^/]+/;
const LICENCE_FILE = /^(licen[cs]e|copying|notice)/i;

/** The licence texts of every package that has code in the bundle, from esbuild's metafile. */
export function thirdPartyLicences(metafile) {
  const bundled = Object.values(metafile.outputs).flatMap((output) => Object.keys(output.inputs));
  const folders = new Set(bundled.flatMap((path) => PACKAGE_FOLDER.exec(path) ?? []));
  const headingsByText = new Map();
  for (const { heading, text } of [...folders].sort().map(noticeFor)) {
    headingsByText.set(text, [...(headingsByText.get(text) ?? []), heading]);
  }
  return [...headingsByText]
    .map(([text, headings]) => `${headings.join("\n")}\n\n${text}`)
    .join(`\n\n${"=".repeat(80)}\n\n`);
}

function noticeFor(folder) {
  const { name, version, license, author } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const own = readdirSync(folder).filter((file) => LICENCE_FILE.test(file));
  // Some packages, Ax among them, name a licence without shipping its text.
  const files = own.length > 0 ? own.map((file) => join(folder, file)) : [`scripts/licenses/${license}.txt`];
  if (!existsSync(files[0])) throw new Error(`${name} ships no licence text. Add it as ${files[0]}.`);
  const heading = `${name} ${version} (${license})${author ? `, by ${author.name ?? author}` : ""}`;
  return { heading, text: files.map((file) => readFileSync(file, "utf8").trim()).join("\n\n") };
}
