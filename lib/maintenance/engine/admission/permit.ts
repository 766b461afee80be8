import type { Waiting } from "@/lib/maintenance/actions/progress";

/** A step's part in a round. It must `leave`, or no other round can begin. */
export type Permit = { waiting: Waiting | undefined; coversWrite(): boolean; leave(): void };
