import { homedir } from "node:os";

/** A leading `~` as the home folder. No shell does this in quotes, after `=`, in a settings file or on Windows. */
export const withHome = (path: string): string => path.replace(/^~(?=$|[\\/])/, () => homedir());
