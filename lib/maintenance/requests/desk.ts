import type { Services } from "@/lib/maintenance/engine/services";
import type { Planner } from "./planner";
import type { Refusals } from "./refusals";

/** What it takes to deal with a person's request. */
export type Desk = { services: Services; planner: Planner; refusals: Refusals };
