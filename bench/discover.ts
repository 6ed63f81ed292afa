// How long finding kinds of request takes, and what it finds, in a long history: npx tsx bench/discover.ts [requests]
import { seededRandom } from "../src/core/random.ts";
import { kindsIn } from "../src/pipeline/discover/kinds.ts";
import { typedRequests } from "../src/pipeline/discover/requests.ts";
import { chat, NOW, ORDINARY, REWORDED } from "../test/discover/samples.ts";

const size = Number(process.argv[2] ?? 30_000);
const random = seededRandom("discover");
const pick = <T>(items: T[]): T => items[Math.floor(random() * items.length)] as T;

/** A rank by Zipf's law, past the hundred commonest words, which carry no subject. */
const rank = (): number => Math.floor(100 * 200 ** random());
const english = (): string =>
  [...(rank() * 7919).toString(26)].map((digit) => "abcdfghijklmnopqrtuvwxzaou"[Number.parseInt(digit, 26)]).join("");
const chinese = (): string => {
  const word = rank();
  return String.fromCodePoint(0x5000 + (word % 3001), 0x6000 + ((word * 7) % 2999));
};

/** A request that belongs to no kind: three to eight unrelated words, and now and then a pasted text. */
function oneOff(): string {
  const isChinese = random() < 0.4;
  const words = Array.from({ length: 3 + Math.floor(random() * 6) }, isChinese ? chinese : english);
  const pasted = random() < 0.2 ? `\n\n${Array.from({ length: 120 }, english).join(" ")}` : "";
  return (isChinese ? `帮我${words.join("的")}` : `Can you ${words.join(" the ")}?`) + pasted;
}

const noise = Array.from({ length: size }, () => (random() < 0.3 ? pick(ORDINARY) : oneOff()));
const conversations = [...noise, ...REWORDED.flat()].map((text) => chat([text]));
const started = process.cpuUsage();
const kinds = kindsIn(typedRequests(conversations, NOW), [], 3);
const cpuSeconds = process.cpuUsage(started).user / 1e6;
const planted = kinds.filter(({ requests }) =>
  REWORDED.some((texts) => texts.every((text) => requests.some((request) => request.text === text))),
).length;
console.log({
  requests: conversations.length,
  cpuSeconds,
  planted: REWORDED.length,
  found: planted,
  spurious: kinds.length - planted,
});
