/** Hermes takes the marker as a prefix, and any spelling of it as the whole first or last line. */
const SILENT = /^\[SILENT\]|(?:^|\n)(?:\[SILENT\]|SILENT|NO[_ ]REPLY)\s*$|^(?:SILENT|NO[_ ]REPLY)\s*\n/i;

/** A provider's error that a host passed on as an answer or a tool's error. A source's own 429 or 503 is not one. */
const OUTAGE =
  /^\W{0,4}(?:API (?:call|request) failed|API Error\b|Error code: (?:40[123]|429|5\d\d)\b)|^(?:\w+\.)?(?:RateLimit|APIConnection|APITimeout|APIStatus)Error\b|\b(?:openai|anthropic|litellm)\.\w+Error\b|"overloaded_error"|\bapi\.(?:openai|anthropic)\.com|\bopenrouter\.ai\/api/;

const EMPTY = /^(?:\(empty\)|\(no response(?: generated)?\))?$/i;
const MALFORMED =
  /^(?:<\/?(?:tool_call|tool_response|function(?:_calls|=)|invoke\b)|<[|｜]|Traceback \(most recent call last\))|^(?:undefined|null|NaN|\[object Object\])$|\uFFFD{3}/;
/** A summary keeps an answer whole only up to about this length. */
const WHOLE_ANSWER = 150;

export const isSilent = (answer: string): boolean => SILENT.test(answer);

export const isOutageText = (text: string): boolean => OUTAGE.test(text);

const isCutOffJson = (answer: string): boolean =>
  answer.length < WHOLE_ANSWER && /^\[?\s*\{\s*"/.test(answer) && answer.split("{").length > answer.split("}").length;

/** Only what is plainly no answer: one false alarm here is enough to spend money. */
export function resultFlaw(answer: string): "empty" | "malformed" | undefined {
  if (EMPTY.test(answer)) return "empty";
  return MALFORMED.test(answer) || isCutOffJson(answer) ? "malformed" : undefined;
}
