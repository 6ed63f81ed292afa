import { WORLDS } from "../sim/worlds.ts";
import { type Axis, curveOf, finalGain, targetOf, wholeCost } from "./level.ts";
import type { Run } from "./simulated.ts";
import { DEFAULT, type Heat } from "./tables.ts";

const COLUMNS = 3;
const PANEL = { width: 320, height: 215, left: 42, top: 30, plotWidth: 262, plotHeight: 155 };
const HEADER = 44;
const SAMPLES = 80;
/** Okabe and Ito's colours, which colour-blind readers can tell apart, then two more. Ours is black. */
export const COLOURS = [
  "#0072b2",
  "#56b4e9",
  "#d55e00",
  "#e69f00",
  "#009e73",
  "#cc79a7",
  "#999999",
  "#7b3294",
  "#8c6d31",
];

export const PLOTTED: Partial<Record<Axis, { title: string; label: (value: number) => string }>> = {
  tokens: { title: "tokens", label: (value) => (value < 1e6 ? `${value / 1e3}k` : `${value / 1e6}M`) },
  seconds: { title: "virtual wall time", label: (value) => `${value} s` },
};

type Place = (cost: number, gain: number) => [x: number, y: number];

export const text = (x: number, y: number, content: string, style = "") =>
  `<text x="${x}" y="${y}" ${style}>${content}</text>`;
export const line = (points: number[][], style: string) =>
  `<polyline points="${points.join(" ")}" fill="none" ${style}/>`;
export const dot = ([x, y]: number[], colour: string, radius = 3) =>
  `<circle cx="${x}" cy="${y}" r="${radius}" fill="${colour}"/>`;
const stroke = (colour: string) => `stroke="${colour}" stroke-width="1.6"`;
const DASHED = 'stroke="#555" stroke-dasharray="4 3"';

/** A line for a search that can be stopped at any moment, and a dot for one that has a single result. */
function series(runs: Run[], axis: Axis, colour: string, place: Place, least: number): string {
  const end = wholeCost(runs, axis);
  if (runs.every(({ points }) => points.length <= 2)) return dot(place(end, finalGain(runs)), colour, 4);
  const curve = curveOf(runs, axis);
  const cuts = Array.from({ length: SAMPLES + 1 }, (_, at) => least * (end / least) ** (at / SAMPLES));
  return line(
    cuts.map((cut) => place(cut, curve.findLast((step) => step.cut <= cut)?.gain ?? 0)),
    stroke(colour),
  );
}

function panel({ id, rivals, ours, others }: Heat, axis: Axis): string {
  const { left, top, plotWidth, plotHeight } = PANEL;
  const costs = Object.values({ ...rivals, ...ours, ...others }).map((runs) => wholeCost(runs, axis));
  const [least, most] = [Math.min(...costs) / 3, Math.max(...costs) * 1.1];
  const place: Place = (cost, gain) => [
    +(left + (plotWidth * Math.log(cost / least)) / Math.log(most / least)).toFixed(1),
    +(top + plotHeight * (1 - Math.max(0, gain))).toFixed(1),
  ];
  const level = (gain: number, style: string) => line([place(least, gain), place(most, gain)], style);
  const ticks = [0, 1, 2, 3, 4, 5, 6, 7].flatMap((power) => [1, 3].map((digit) => digit * 10 ** power));
  const dots = Object.values(ours)
    .map((runs) => place(wholeCost(runs, axis), finalGain(runs)))
    .sort((a, b) => a[0] - b[0]);
  return [
    text(left, top - 10, WORLDS[id].title, 'font-weight="bold"'),
    ...[0, 0.5, 1].flatMap((gain) => [
      level(gain, 'stroke="#ddd"'),
      text(left - 6, place(least, gain)[1] + 4, String(gain), 'text-anchor="end"'),
    ]),
    ...ticks
      .filter((tick) => tick >= least && tick <= most)
      .flatMap((tick) => [
        line([place(tick, 0), place(tick, 1)], 'stroke="#eee"'),
        text(place(tick, 0)[0], top + plotHeight + 15, PLOTTED[axis].label(tick), 'text-anchor="middle"'),
      ]),
    level(targetOf(rivals), DASHED),
    ...Object.values({ ...rivals, ...others }).map((runs, at) => series(runs, axis, COLOURS[at], place, least)),
    line(dots, stroke("black")),
    ...dots.map((each) => dot(each, "black", 2.5)),
    dot(place(wholeCost(ours[DEFAULT], axis), finalGain(ours[DEFAULT])), "black", 5),
  ].join("\n");
}

function legend({ rivals, others }: Heat): string {
  const entries = [
    [stroke("black"), `${DEFAULT} (ours), by rounds; large dot: default`],
    ...Object.keys({ ...rivals, ...others }).map((name, at) => [stroke(COLOURS[at]), name]),
    [DASHED, "where the best rival levels off"],
  ];
  return entries
    .map(([style, name], at) => {
      const y = PANEL.top + at * 16;
      const sample = [PANEL.left, PANEL.left + 22].map((x) => [x, y]);
      return line(sample, style) + text(PANEL.left + 30, y + 4, name);
    })
    .join("\n");
}

/** Mean true gain against one kind of cost, with a panel for each world. */
export function figureOf(heats: Heat[], axis: Axis): string {
  const cells = [...heats.map((heat) => panel(heat, axis)), legend(heats[0])];
  const [width, height] = [COLUMNS * PANEL.width, HEADER + Math.ceil(cells.length / COLUMNS) * PANEL.height];
  const seeds = heats[0].ours[DEFAULT].length;
  const title = `Simulated: true share of the headroom against ${PLOTTED[axis].title} (log scale), mean of ${seeds} seeds`;
  const placed = cells.map((cell, at) => {
    const [x, y] = [(at % COLUMNS) * PANEL.width, HEADER + Math.floor(at / COLUMNS) * PANEL.height];
    return `<g transform="translate(${x} ${y})">\n${cell}\n</g>`;
  });
  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${height}" font-family="sans-serif" font-size="11">
<title>${title}</title>
<rect width="${width}" height="${height}" fill="white"/>
${text(PANEL.left, 28, title, 'font-size="16"')}
${placed.join("\n")}
</svg>
`;
}
