import { mean } from "../../src/scoring/statistics.ts";
import { COLOURS, dot, line, text } from "../race/figure.ts";
import { ENTRANTS } from "./race.ts";
import { difference, type Heat, isRival } from "./tables.ts";

const PANEL = { width: 320, height: 225, left: 42, top: 30, plotWidth: 262, plotHeight: 155 };
const HEADER = 66;
const AXES = {
  tokens: { title: "tokens", step: 10_000, label: (value: number) => `${value / 1000}k` },
  seconds: { title: "seconds of the model's time", step: 100, label: String },
};
const MIDDLE = 'text-anchor="middle"';

const colourOf = (name: string): string =>
  [...COLOURS.slice(0, 5), "black", ...COLOURS.slice(5)][Object.keys(ENTRANTS).indexOf(name)];

function panel({ title, runs }: Heat, axis: keyof typeof AXES): string {
  const { left, top, plotWidth, plotHeight } = PANEL;
  const { step, label } = AXES[axis];
  const steps = Math.ceil(Math.max(...runs.map(({ search }) => search[axis])) / step);
  const place = (cost: number, score: number): number[] => [
    +(left + (plotWidth * cost) / (steps * step)).toFixed(1),
    +(top + plotHeight * (1 - Math.min(1, Math.max(0, score)))).toFixed(1),
  ];
  const level = (score: number, style: string) => line([place(0, score), place(steps * step, score)], style);
  const baseline = mean(runs[0].baseline);
  return [
    text(left, top - 10, title, 'font-weight="bold"'),
    text(left + plotWidth / 2, top + plotHeight + 29, AXES[axis].title, MIDDLE),
    ...[0, 0.5, 1].flatMap((score) => [
      level(score, 'stroke="#ddd"'),
      text(left - 6, place(0, score)[1] + 4, String(score), 'text-anchor="end"'),
    ]),
    ...Array.from({ length: steps + 1 }, (_, at) =>
      text(place(at * step, 0)[0], top + plotHeight + 15, label(at * step), MIDDLE),
    ),
    level(baseline, 'stroke="#555" stroke-dasharray="4 3"'),
    ...runs.flatMap((run) => {
      const { gain, low, high } = difference(run.scores, run.baseline);
      const at = (change: number) => place(run.search[axis], baseline + change);
      return [line([at(low), at(high)], `stroke="${colourOf(run.name)}"`), dot(at(gain), colourOf(run.name), 4)];
    }),
  ].join("\n");
}

/** Each run's test score against what its whole search cost: a column for each skill, and a row for each kind of cost. */
export function figureOf(heats: Heat[]): string {
  const [width, height] = [3 * PANEL.width, HEADER + 2 * PANEL.height];
  const title = "Real models, one run each: test score, with the 95% interval of its gain over the original (dashed)";
  const ours = new Set(heats.flatMap(({ runs }) => runs.filter((run) => !isRival(run)).map(({ name }) => name)));
  const legend = [...new Set(heats.flatMap(({ runs }) => runs.map(({ name }) => name)))].map((name, at) => {
    const x = PANEL.left + 110 * at;
    return dot([x + 4, 50], colourOf(name), 4) + text(x + 14, 54, ours.has(name) ? `${name} (ours)` : name);
  });
  const panels = (["tokens", "seconds"] as const).flatMap((axis, row) =>
    heats.map(
      (heat, column) =>
        `<g transform="translate(${column * PANEL.width} ${HEADER + row * PANEL.height})">\n${panel(heat, axis)}\n</g>`,
    ),
  );
  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${height}" font-family="sans-serif" font-size="11">
<title>${title}</title>
<rect width="${width}" height="${height}" fill="white"/>
${[text(PANEL.left, 28, title, 'font-size="16"'), ...legend, ...panels].join("\n")}
</svg>
`;
}
