import type { Waiting } from "@/lib/maintenance/actions/progress";

/** What a step gets from an admission round, in which Warren holds the Lease and counts the rabbits that are out. */
export type Permit = {
  /** Set if the count found no room for the step, which then must not write. */
  waiting: Waiting | undefined;
  /** Whether the count is still recent, and the Lease is sure to outlast a write that is sent now. */
  coversWrite(): boolean;
  /** Must always be called, also if the step did not write. Until then, no other round can begin. */
  leave(): void;
};
