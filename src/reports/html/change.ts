import { inertJson } from "../../core/inert.ts";
import { redact } from "../../core/secrets.ts";
import { isScript } from "../../skills/editable.ts";
import type { Edit } from "../../skills/skill.ts";
import { CODE_HEADING, codeEvidence, codeWarning } from "../changed-files.ts";
import { evidenceBlocks, exampleOf } from "../edit-evidence.ts";
import { counted } from "../format.ts";
import { isFailed, type RunRecord } from "../run-record.ts";
import { adoptionBlocks } from "../run-report.ts";
import { beforeAndAfter } from "./answers.ts";
import { diffLines } from "./diff-lines.ts";
import { fromMarkdown } from "./from-markdown.ts";
import { type ChangedFile, changedFiles, type Hunk } from "./hunks.ts";
import { type Content, folded, html, type Markup, said, verbatim } from "./markup.ts";
import type { Section } from "./page.ts";

const EXAMPLE_CHARACTERS = 1200;

const editsOf = ({ kept, scriptRepair }: RunRecord): Edit[] => [
  ...kept.map(({ edit }) => edit),
  ...(scriptRepair?.edits ?? []),
];

export const filesOf = (record: RunRecord, patch: string): ChangedFile[] =>
  changedFiles(patch, record.skill, Object.keys(record.evolvedFiles), editsOf(record));

/** A named goal tests its edits together, so they have a title in place of evidence of their own. */
function grounds(record: RunRecord, edit: Edit): Markup {
  const { account, kept } = record;
  const title = account?.changes.find(({ removed, added }) => removed === edit.find && added === edit.replace)?.title;
  const evidence = account ? undefined : kept.find((each) => each.edit === edit)?.evidence;
  const example = evidence && exampleOf(record, evidence);
  return html`<div class="grounds">
    ${title && html`<p><strong>${said(title)}</strong></p>`}
    ${edit.reason.trim() && html`<p class="reason">${said(edit.reason, EXAMPLE_CHARACTERS)}</p>`}
    ${evidence?.criteria.length ? fromMarkdown(evidenceBlocks(record, evidence)) : undefined}
    ${example && folded("An example", beforeAndAfter(example, EXAMPLE_CHARACTERS))}
  </div>`;
}

function hunkView(record: RunRecord, { hunks, isNew }: ChangedFile, hunk: Hunk): Markup {
  const beside = hunk.edits.map((edit) => {
    const first = hunks.find(({ edits }) => edits.includes(edit)) ?? hunk;
    return first === hunk
      ? grounds(record, edit)
      : html`<p class="grounds">Part of the same edit as hunk ${hunks.indexOf(first) + 1}.</p>`;
  });
  // Without the script there is nothing that a tick could do, so the script reveals it.
  const tick = !record.compared && html`<input type="checkbox" value="${hunk.id}" checked hidden>`;
  return html`<div class="hunk">
    <label>${tick} Hunk ${hunks.indexOf(hunk) + 1} ${!isNew && html`<span class="quiet">line ${hunk.line}</span>`}</label>
    ${diffLines(hunk)}
    ${beside.length > 0 && html`<div class="beside">${beside}</div>`}
  </div>`;
}

export function linesChanged(files: ChangedFile[]): string {
  const marks = files.flatMap(({ hunks }) => hunks.flatMap(({ changed }) => changed.map((line) => line[0])));
  return ["+", "-"].map((sign) => sign + marks.filter((mark) => mark === sign).length).join(" ");
}

function fileView(record: RunRecord, file: ChangedFile): Markup {
  return html`<article class="file">
    <h3>${said(file.path)} <span class="quiet">${file.isNew && "new file, "}${linesChanged([file])}</span></h3>
    ${file.hunks.map((hunk) => hunkView(record, file, hunk))}
  </article>`;
}

/** The patch keeps its bytes, so it travels unredacted. */
function downloadBar(files: ChangedFile[]): Markup {
  const exact = inertJson(files.map(({ patch }) => patch));
  const hunks = files.reduce((sum, file) => sum + file.hunks.length, 0);
  return html`<div class="bar">
    <p id="choice" role="status">This is the whole change, in ${counted(hunks, "hunk")}. Choosing among them needs JavaScript.</p>
    <a id="download" class="button" href="diff.patch" data-files="${verbatim(exact)}">Open diff.patch</a>
  </div>`;
}

export function codeSection(record: RunRecord, files: ChangedFile[]): Section {
  const scripts = files.filter(({ path }) => isScript(path));
  return {
    id: "code",
    label: "Code",
    heading: CODE_HEADING,
    body:
      scripts.length > 0 &&
      html`<p class="warning">${codeWarning(record)}</p>
        ${scripts.map((file) => fileView(record, file))}
        ${fromMarkdown(codeEvidence(record))}`,
  };
}

export function changeSection(record: RunRecord, files: ChangedFile[], patch: string): Section {
  const edits = editsOf(record);
  const placed = new Set(files.flatMap(({ hunks }) => hunks.flatMap((hunk) => hunk.edits)));
  const unplaced = edits.filter((edit) => !placed.has(edit) && edit.reason.trim());
  const prose = files.filter(({ path }) => !isScript(path));
  const proposal: Content = !record.compared && [
    isFailed(record.verdict) &&
      html`<p class="warning">The verdict is ${record.verdict}: do not merge this change.</p>`,
    downloadBar(files),
    fromMarkdown(adoptionBlocks(record, patch)),
    redact(patch) !== patch &&
      html`<p class="quiet">Some text in this diff is redacted on screen. The download has the exact bytes, and so does this file: share it as you would diff.patch.</p>`,
  ];
  return {
    id: "change",
    label: "Diff",
    heading: record.compared ? "From A to B" : "What changed",
    body: files.length > 0 && [
      prose.length === 0 && html`<p>Only the code above changed.</p>`,
      edits.length === 0 &&
        !record.compared &&
        html`<p class="quiet">This version was written whole, so its hunks have no reasons or evidence of their own.</p>`,
      prose.map((file) => fileView(record, file)),
      unplaced.length > 0 && html`<h3>Other reasons</h3>${unplaced.map((edit) => grounds(record, edit))}`,
      proposal,
    ],
  };
}
