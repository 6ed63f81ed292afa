import type { Job } from "./schedule-job.ts";

/** Local time. Clocks change before this hour, and few other jobs start at this minute. */
const [HOUR, MINUTE] = [4, 17];
const DAY_SECONDS = 86_400;

const isWeekly = ({ everyDays }: Job): boolean => everyDays === 7;

/**
 * A shell test that passes on every nth day, starting with the nearest run. A step in cron's day field would start
 * again each month. Days are counted from half a day before a run, so that no change of the clocks moves one.
 */
function isDue({ everyDays }: Job, now: Date, percent: string): string | undefined {
  if (everyDays === 1 || everyDays === 7) return undefined;
  const start = new Date(now).setHours(HOUR + 12, MINUTE, 0, 0) / 1000;
  const anchor = start * 1000 > now.getTime() ? start - DAY_SECONDS : start;
  return `[ $(expr '(' $(date +${percent}s) - ${anchor} ')' / ${DAY_SECONDS} ${percent} ${everyDays}) = 0 ]`;
}

/** Cron ends a command at `%` and halves `\\`. Written this way, a word is the same to cron's shell and to any other. */
function cronWord(word: string): string {
  if (/^[\w./:=@,+-]+$/.test(word)) return word;
  const escapes: Record<string, string> = { "'": "'\\''", "%": "'\\%'", "\\": "\\''" };
  return `'${word.replace(/['%\\]/g, (character) => escapes[character] ?? character)}'`;
}

export function cronLine(job: Job, now: Date): string {
  const variables = Object.entries(job.env).map(([name, value]) => `${name}=${cronWord(value)}`);
  const run = `cd ${cronWord(job.folder)} && ${[...variables, ...job.command.map(cronWord)].join(" ")}`;
  const due = isDue(job, now, "\\%");
  return `${MINUTE} ${HOUR} * * ${isWeekly(job) ? "1" : "*"} ${due ? `if ${due}; then ${run}; fi` : run}`;
}

const withoutSpecifiers = (text: string): string => text.replaceAll("%", "%%");
const unitWord = (word: string): string => `"${withoutSpecifiers(word).replace(/["\\]/g, "\\$&")}"`;
const unitCommand = (words: string[]): string => words.map((word) => unitWord(word).replaceAll("$", "$$$$")).join(" ");

export function systemdUnits(job: Job, now: Date): { service: string; timer: string } {
  const due = isDue(job, now, "%");
  const service = [
    "[Unit]",
    "Description=Audit of agent skills",
    "",
    "[Service]",
    "Type=oneshot",
    `WorkingDirectory=${withoutSpecifiers(job.folder)}`,
    ...Object.entries(job.env).map(([name, value]) => `Environment=${unitWord(`${name}=${value}`)}`),
    ...(due ? [`ExecCondition=${unitCommand(["/bin/sh", "-c", due])}`] : []),
    `ExecStart=${unitCommand(job.command)}`,
    "# A candidate that was rejected is no failure of the audit.",
    "SuccessExitStatus=3",
  ];
  const timer = [
    "[Unit]",
    "Description=Timer for the audit of agent skills",
    "",
    "[Timer]",
    `OnCalendar=${isWeekly(job) ? "Mon " : ""}*-*-* 0${HOUR}:${MINUTE}:00`,
    "Persistent=true",
    "",
    "[Install]",
    "WantedBy=timers.target",
  ];
  return { service: `${service.join("\n")}\n`, timer: `${timer.join("\n")}\n` };
}
