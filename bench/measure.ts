import { join } from "node:path";
import { execa } from "execa";

export const COMMAND = join(import.meta.dirname, "../dist/cli.js");

const REPORT_USE =
  'data:text/javascript,process.on("exit",()=>console.error("\\n"+JSON.stringify(process.resourceUsage())))';

/** One whole Node process, start-up included, with `home` as its home and its folder. */
export async function measure(args: string[], home: string, input = "") {
  const { exitCode, stderr, durationMs } = await execa(process.execPath, ["--import", REPORT_USE, ...args], {
    cwd: home,
    env: { HOME: home, PATH: process.env.PATH },
    extendEnv: false,
    reject: false,
    stdout: "ignore",
    input,
  });
  const lines = stderr.trim().split("\n");
  const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(lines.findLast((line) => line.startsWith("{")));
  return {
    status: exitCode,
    message: lines
      .filter((line) => !line.startsWith("{"))
      .slice(-3)
      .join(" "),
    seconds: durationMs / 1000,
    cpuSeconds: (userCPUTime + systemCPUTime) / 1e6,
    megabytes: maxRSS / 1024,
  };
}

export type Measured = Awaited<ReturnType<typeof measure>>;

export function medianOf(runs: Measured[]) {
  const median = (figure: "seconds" | "cpuSeconds" | "megabytes") =>
    runs.map((run) => run[figure]).sort((a, b) => a - b)[runs.length >> 1];
  return { seconds: median("seconds"), cpuSeconds: median("cpuSeconds"), megabytes: median("megabytes") };
}
