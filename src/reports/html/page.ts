import { createHash } from "node:crypto";
import { SCRIPT } from "#page-script";
import { type Content, html, Markup, verbatim } from "./markup.ts";
import { STYLE } from "./style.ts";

/** A section with no body is left out. */
export interface Section {
  id: string;
  /** Its name among the links at the top. */
  label: string;
  heading: string;
  body: Content;
}

export interface Page {
  title: string;
  /** The small line above the title. */
  kicker: string;
  heading: Content;
  lead: Content;
  sections: Section[];
}

const hashOf = (source: string): string => `'sha256-${createHash("sha256").update(source).digest("base64")}'`;

/** A figure with its name and a line of detail. */
export const tile = (label: string, value: Content, detail: Content): Markup =>
  html`<div><dt class="label">${label}</dt><dd><b>${value}</b><span class="quiet">${detail}</span></dd></div>`;

/** One whole file. Its policy lets only this style and this script run, and lets nothing be fetched or sent. */
export function page({ title, kicker, heading, lead, sections: all }: Page): string {
  const policy = `default-src 'none'; style-src ${hashOf(STYLE)}; script-src ${hashOf(SCRIPT)}; base-uri 'none'; form-action 'none'`;
  const sections = all.filter(({ body }) => body);
  const links = sections.length > 2 && sections.map(({ id, label }) => html`<a href="#${id}">${label}</a>`);
  return html`<!doctype html>
    <html lang="en">
    <head>
      <meta charset="utf-8">
      <meta http-equiv="Content-Security-Policy" content="${verbatim(policy)}">
      <meta name="viewport" content="width=device-width, initial-scale=1">
      <meta name="color-scheme" content="light dark">
      <title>${title}</title>
      <style>${new Markup(STYLE)}</style>
    </head>
    <body>
      <header>
        <div><p class="quiet">evolve-skill · ${kicker}</p><h1>${heading}</h1></div>
        ${links && html`<nav aria-label="Sections">${links}</nav>`}
      </header>
      <main>
        ${lead}
        ${sections.map(({ id, heading: name, body }) => html`<section id="${id}"><h2>${name}</h2>${body}</section>`)}
      </main>
      <script type="module">${new Markup(SCRIPT)}</script>
    </body>
    </html>
  `.source;
}
