import type { Named, Shape } from "./raw";

type Reference = { kind?: string; namespace?: string; name?: string };

export type JobRaw = {
  workflows: Shape<
    { jobID?: string | number; userID?: number },
    { state?: string; ready?: boolean; status?: string; message?: string; desiredStateChange?: string }
  >;
  servers: Shape<
    { allocationSets?: { storage?: Named[] }[] },
    { allocationSets?: { storage?: Record<string, { allocationSize?: number }> }[] }
  >;
  computes: Shape<unknown> & { data?: Named[] };
  persistentstorageinstances: Shape<{ fsType?: string; consumerReferences?: Reference[] }>;
};
