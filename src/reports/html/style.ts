/** The pages' one style sheet. It uses the system's fonts, so nothing is fetched and `lang` picks the CJK face. */
export const STYLE = `
:root {
  --page: #f7f7f5; --card: #fff; --well: #f3f3f0; --line: #e1e1dc; --ink: #1d2024; --quiet: #5f656d; --link: #1f5bc4;
  --good: #17703c; --good-wash: #e7f5ea; --good-mark: #b9e6c4;
  --bad: #b3261e; --bad-wash: #fdeceb; --bad-mark: #f8c6c2;
  --unsure: #855a00; --unsure-wash: #fdf3d9;
  --mono: ui-monospace, SFMono-Regular, Menlo, Consolas, monospace;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #131517; --card: #1b1e21; --well: #24282c; --line: #32373d; --ink: #e6e8ea; --quiet: #9ca4ad; --link: #8ab4f8;
    --good: #6fd394; --good-wash: #182f22; --good-mark: #235434;
    --bad: #ff948c; --bad-wash: #38201f; --bad-mark: #6b2c28;
    --unsure: #e9c060; --unsure-wash: #342b14;
  }
}
* { box-sizing: border-box; }
[hidden] { display: none !important; }
html { scroll-padding: 4rem 0 7rem; }
body {
  max-width: 70rem; margin: 0 auto; padding: 2rem 1.5rem 5rem; background: var(--page); color: var(--ink);
  font: 0.9375rem/1.55 system-ui, -apple-system, "Segoe UI", sans-serif; overflow-wrap: anywhere; line-break: strict;
}
h1, h2, h3, p, ul, dl, dd, figure { margin: 0; }
h1 { font-size: 1.5rem; line-height: 1.3; }
h2 { font-size: 1.15rem; }
h3 { font-size: 1em; }
h1, h2, h3, b, strong, th { font-weight: 600; }
ul { padding-left: 1.2em; }
li + li { margin-top: 0.2em; }
a { color: var(--link); text-underline-offset: 0.2em; }
code { font: 0.9em var(--mono); }
small { font-size: 0.8125rem; font-weight: 400; color: var(--quiet); }
:focus-visible { outline: 2px solid var(--link); outline-offset: 2px; }
summary:focus-visible { outline-offset: -2px; }
header { display: flex; flex-wrap: wrap; gap: 0.5rem 2rem; justify-content: space-between; align-items: end; margin-bottom: 1.25rem; }
nav { display: flex; flex-wrap: wrap; gap: 0.25rem 1.25rem; }
nav a { color: var(--quiet); text-decoration: none; padding: 0.15rem 0; }
nav a:hover { color: var(--ink); text-decoration: underline; }
section + section { margin-top: 2.75rem; }
section:not(.card) > * + *, .fold > * + *, .verdict > div > * + * { margin-top: 0.75rem; }
section > p, section > ul { max-width: 52rem; }
.quiet { color: var(--quiet); font-weight: 400; }
.label { display: block; color: var(--quiet); font-size: 0.8125rem; font-weight: 500; }
.improved, .better, .healthy { --tone: var(--good); --wash: var(--good-wash); }
.regressed, .invalid, .failed, .worse, .sick { --tone: var(--bad); --wash: var(--bad-wash); }
.unproven, .unsure, .watch, .warning { --tone: var(--unsure); --wash: var(--unsure-wash); }
.unchanged, .same, .unknown { --tone: var(--quiet); --wash: var(--well); }
.warning { padding: 0.6rem 0.9rem; border-radius: 8px; background: var(--wash); color: var(--tone); font-weight: 500; }
section > .warning { max-width: none; }

.card, .file, .list, .scroll, .spend { background: var(--card); border: 1px solid var(--line); border-radius: 10px; }
.verdict { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(22rem, 100%), 1fr)); gap: 1.5rem 3.5rem; padding: 1.5rem; }
.verdict h2 { color: var(--tone); font-size: 2rem; line-height: 1.15; letter-spacing: -0.01em; }
.verdict h2::first-letter, dt::first-letter { text-transform: uppercase; }
.verdict p { max-width: 52rem; }
.headline { font-size: 1.0625rem; font-weight: 500; }
.tiles { display: flex; flex-wrap: wrap; gap: 1rem 1.5rem; padding: 1rem 1.5rem; border-top: 1px solid var(--line); }
.tiles > div { flex: 1 1 8rem; }
.tiles dd { font-size: 0.875rem; }
.tiles b { display: block; font-size: 1.25rem; }
.tiles b > * { color: var(--tone); }
.notices { padding: 1rem 1.5rem; border-top: 1px solid var(--line); }

svg { display: block; width: 100%; overflow: visible; }
svg text { fill: var(--quiet); font-size: 12px; }
.axis { stroke: var(--line); }
.zero { stroke: var(--ink); stroke-width: 1.5; }
.limit { stroke: var(--quiet); stroke-dasharray: 3 4; }
.interval b { font-size: 1.5rem; margin-right: 0.3rem; }
.interval svg { margin-top: 0.4rem; }
.range { stroke: var(--tone); stroke-width: 8; stroke-opacity: 0.45; }
.interval circle { fill: var(--tone); stroke: var(--card); stroke-width: 2; }
.spend { padding: 1.25rem 1.5rem 1rem 3rem; }
.search { stroke: var(--quiet); stroke-width: 1.5; fill: var(--card); }
.holdout { fill: var(--link); color: var(--link); }
.legend { display: flex; flex-wrap: wrap; gap: 0.25rem 1.25rem; margin-top: 0.5rem; color: var(--quiet); font-size: 0.8125rem; }

.file, .list { overflow: clip; }
.file h3 { padding: 0.6rem 1rem; font: 600 0.875rem/1.55 var(--mono); background: var(--well); }
.hunk { display: grid; grid-template: auto 1fr / minmax(0, 1fr); border-top: 1px solid var(--line); }
.hunk:has(.beside) { grid-template-columns: minmax(0, 3fr) minmax(0, 2fr); }
.hunk label { display: flex; gap: 0.6rem; align-items: center; padding: 0.6rem 1rem; font-size: 0.875rem; font-weight: 500; }
.hunk input { width: 1.1rem; height: 1.1rem; margin: 0; accent-color: var(--link); }
.hunk:has(input:not(:checked)) .lines { opacity: 0.5; filter: grayscale(1); }
.hunk:has(input:not(:checked)) label::after { content: "left out"; color: var(--unsure); }
.lines { grid-column: 1; padding-bottom: 0.75rem; font: 0.8125rem/1.65 var(--mono); tab-size: 4; }
.lines > * { display: block; position: relative; min-height: 1.65em; padding: 0 1rem 0 2.7rem; white-space: pre-wrap; text-decoration: none; }
.lines div { color: var(--quiet); }
.lines ins { background: var(--good-wash); }
.lines del { background: var(--bad-wash); }
.lines ins::before { content: "+"; position: absolute; left: 1.3rem; color: var(--good); }
.lines del::before { content: "−"; position: absolute; left: 1.3rem; color: var(--bad); }
mark { color: inherit; border-radius: 2px; background: var(--good-mark); }
del mark { background: var(--bad-mark); }
.beside { grid-area: 1 / 2 / 3; padding: 0.6rem 1rem 0.75rem; border-left: 1px solid var(--line); }
.grounds { color: var(--quiet); font-size: 0.875rem; }
.grounds > * + * { margin-top: 0.35rem; }
.grounds + .grounds { margin-top: 0.75rem; padding-top: 0.75rem; border-top: 1px solid var(--line); }
.reason, .grounds strong { color: var(--ink); }
.grounds .fold { margin-top: 0.5rem; }
.bar {
  display: flex; flex-wrap: wrap; gap: 0.5rem 1rem; justify-content: space-between; align-items: center;
  padding: 0.6rem 0.6rem 0.6rem 1rem; border: 1px solid var(--line); border-radius: 10px; background: var(--card);
}
.partial .bar {
  position: fixed; inset: auto 0.75rem 0.75rem; z-index: 1; max-width: 67rem; margin: 0 auto;
  background: var(--unsure-wash); border-color: var(--unsure); color: var(--unsure); font-weight: 500;
}
.button { padding: 0.4rem 0.9rem; border-radius: 7px; background: var(--ink); color: var(--card); font-weight: 500; text-decoration: none; }

summary { cursor: pointer; color: var(--link); }
.list > * + *, .more > details { border-top: 1px solid var(--line); }
.list summary, .row { display: flex; gap: 0.75rem; align-items: baseline; padding: 0.6rem 1rem; color: var(--ink); }
.list summary:hover { background: var(--well); }
.list summary::before { content: ""; flex: none; width: 0.4rem; height: 0.4rem; border: solid var(--quiet); border-width: 0 1.5px 1.5px 0; transform: translateY(-0.1rem) rotate(-45deg); }
.list [open] > summary::before { transform: translateY(-0.2rem) rotate(45deg); }
.list .more > summary { color: var(--link); }
.list .fold { padding: 0.25rem 1rem 1rem 2.15rem; }
.tasks .fold > div > .quiet { margin-top: 0.5rem; font-size: 0.8125rem; }
.number { flex: none; min-width: 1.2em; color: var(--quiet); }
.request { flex: 1; min-width: 0; overflow: hidden; white-space: nowrap; text-overflow: ellipsis; }
.move { flex: none; padding: 0.1rem 0.6rem; border-radius: 1rem; background: var(--wash); color: var(--tone); font-size: 0.8125rem; font-weight: 500; }
.sides { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(18rem, 100%), 1fr)); gap: 0.75rem 1.25rem; margin-top: 0.75rem; }
.label span { margin-left: 0.4rem; font-weight: 400; }
.passage { min-height: 2.4em; padding: 0.5rem 0.75rem; border-radius: 6px; background: var(--well); color: var(--ink); font-size: 0.875rem; white-space: pre-wrap; overflow: hidden; }
.passage bdi { display: block; }
.label + .passage, .fold > .label + .passage { margin-top: 0.25rem; }
ul.missed { margin-top: 0.5rem; font-size: 0.8125rem; list-style: "×  "; }
ul.missed .quiet { display: block; }
ul.missed li::marker { color: var(--bad); }
.row { flex-wrap: wrap; }
.row .move { flex: 0 1 auto; }
.row > :first-child { flex: 1 1 12rem; font-weight: 600; }

.scroll { overflow-x: auto; }
table { width: 100%; border-collapse: collapse; font-size: 0.875rem; overflow-wrap: break-word; }
th, td { padding: 0.5rem 1rem; text-align: left; vertical-align: top; }
thead th { color: var(--quiet); font-size: 0.8125rem; font-weight: 500; }
tbody tr { border-top: 1px solid var(--line); }
td:not(.figure) { max-width: 28rem; }
.figure { text-align: right; font-variant-numeric: tabular-nums; }
td.figure { white-space: nowrap; }
.grid { width: auto; margin: 0.25rem 0 0.5rem; border-collapse: separate; border-spacing: 0; }
.grid tr > * { min-width: 1.7rem; padding: 0; text-align: center; vertical-align: middle; font-size: 0.75rem; }
.grid tr > :first-child {
  position: sticky; left: 0; width: min(22rem, 42vw); min-width: min(22rem, 42vw); padding: 0.35rem 1rem;
  background: var(--card); text-align: left; font-size: 0.8125rem; font-weight: 400; line-height: 1.35; overflow-wrap: anywhere;
}
.grid small { display: block; }
.grid a { display: block; padding: 0.3rem 0; color: inherit; text-decoration: none; }
.grid td { border: 1px solid var(--card); }
.grid td.better, .grid td.worse, .legend .better, .legend .worse { color: var(--tone); }
.grid td.better { background: var(--good-wash); }
.grid td.worse { background: var(--bad-mark); }
.grid td.met { color: var(--quiet); }
.grid td.missed { background: var(--well); color: var(--quiet); }

@media (max-width: 44rem) {
  body { padding: 1.25rem 0.75rem 3rem; }
  .verdict, .tiles, .notices { padding: 1rem; }
  .hunk:has(.beside) { display: block; }
  .beside { border-left: 0; padding-top: 0; }
  .list .fold { padding-left: 1rem; }
  .list summary { gap: 0.5rem; }
  th, td { padding-inline: 0.6rem; }
  td.figure { white-space: normal; }
}
@media print { nav, .bar { display: none; } .hunk, figure { break-inside: avoid; } }
`;
