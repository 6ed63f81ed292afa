import { reportFailure } from "./exit.ts";
import { QUICK_COMMANDS } from "./quick-commands.ts";
import { ignoreClosedPipes } from "./terminal.ts";

const [name = "", ...args] = process.argv.slice(2);
const quickCommand = QUICK_COMMANDS.get(name);

ignoreClosedPipes();
if (quickCommand) {
  try {
    await quickCommand()
      .name(`evolve-skill ${name}`)
      .showHelpAfterError(`Run evolve-skill ${name} --help for examples.`)
      .exitOverride()
      .parseAsync(args, { from: "user" });
  } catch (error) {
    // Hosts block the user's prompt when its hook exits with 2, and show an error for any other code but 0.
    const code = reportFailure(error, name !== "hook" && args.includes("--json"));
    if (name !== "hook") process.exitCode = code;
  }
} else await import("./main.ts");
