// What the event stream carries. Pages import these types.
import type * as z from "zod";
import type { fleetRowSchema, messageSchema, overviewSchema, rowStepSchema } from "./message-schemas";

export type RowStep = z.infer<typeof rowStepSchema>;
export type FleetRow = z.infer<typeof fleetRowSchema>;

export type Overview = z.infer<typeof overviewSchema>;

export type Message = z.infer<typeof messageSchema>;

export const PING_EVERY = 5000;
