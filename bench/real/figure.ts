import { mean } from "../../src/scoring/statistics.ts";
import { COLOURS, dot, line, text } from "../race/figure.ts";
import { ENTRANTS, OURS } from "./race.ts";
import { baselinesOf, type Heat, namesIn, runsOf, scoreOf } from "./tables.ts";

const PANEL = { width: 320, height: 225, left: 42, top: 30, plotWidth: 262, plotHeight: 155 };
const HEADER = 66;
const AXES = {
  tokens: { title: "tokens", step: 10_000, label: (value: number) => `${value / 1000}k` },
  seconds: { title: "seconds of the model's time", step: 200, label: String },
};
const MIDDLE = 'text-anchor="middle"';

const colourOf = (name: string): string => (name === OURS ? "black" : COLOURS[Object.keys(ENTRANTS).indexOf(name)]);

function panel(heat: Heat, axis: keyof typeof AXES): string {
  const { title, runs } = heat;
  const { left, top, plotWidth, plotHeight } = PANEL;
  const { step, label } = AXES[axis];
  const steps = Math.ceil(Math.max(...runs.map(({ search }) => search[axis])) / step);
  const place = (cost: number, score: number): number[] => [
    +(left + (plotWidth * cost) / (steps * step)).toFixed(1),
    +(top + plotHeight * (1 - Math.min(1, Math.max(0, score)))).toFixed(1),
  ];
  const level = (score: number, style: string) => line([place(0, score), place(steps * step, score)], style);
  const baseline = mean(baselinesOf(heat));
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
    ...namesIn(runs).flatMap((name) => {
      const [own, colour] = [runsOf(heat, name), colourOf(name)];
      const centre = place(mean(own.map(({ search }) => search[axis])), mean(own.map(scoreOf)));
      const seeds = own.map((run) => place(run.search[axis], scoreOf(run)));
      return [
        ...seeds.map((at) => line([centre, at], `stroke="${colour}" opacity="0.35"`) + dot(at, colour, 2)),
        dot(centre, colour, 5),
      ];
    }),
  ].join("\n");
}

/** Test scores against what the whole search cost: a column for each skill, and a row for each kind of cost. */
export function figureOf(heats: Heat[]): string {
  const [width, height] = [3 * PANEL.width, HEADER + 2 * PANEL.height];
  const title = "Real models: test score of each seed (small dots), their mean (large), and the original's (dashed)";
  const legend = namesIn(heats.flatMap(({ runs }) => runs)).map((name, at) => {
    const x = PANEL.left + 110 * at;
    return dot([x + 4, 50], colourOf(name), 4) + text(x + 14, 54, name === OURS ? `${name} (ours)` : name);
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
