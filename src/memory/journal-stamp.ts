import { z } from "zod";
import { JOURNAL_FORMAT } from "./journal-format.ts";

/** What every event's schema starts with. */
export const stamp = { format: z.literal(JOURNAL_FORMAT), at: z.iso.datetime() };
