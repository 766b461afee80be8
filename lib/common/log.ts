import type { Logger } from "pino";

/** The part of pino's logger that Warren uses, so that a test or the simulation can give its own. */
export type Log = Pick<Logger, "info" | "warn" | "error">;
