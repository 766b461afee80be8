// The fields that Warren reads of jobs' objects, as the API server sends them.
import type { Named, Shape } from "./raw";

type Reference = { kind?: string; namespace?: string; name?: string };

export type ResourceError = { userMessage?: string; debugMessage?: string; severity?: string };
type Readiness = { ready?: boolean; error?: ResourceError };
type Driver = { watchState?: string; completed?: boolean; message?: string; error?: string };

export type JobRaw = {
  workflows: Shape<
    { jobID?: string | number; userID?: number; wlmID?: string; desiredState?: string; dwDirectives?: string[] },
    {
      state?: string;
      ready?: boolean;
      status?: string;
      message?: string;
      desiredStateChange?: string;
      readyChange?: string;
      drivers?: Driver[];
    }
  >;
  servers: Shape<
    { allocationSets?: { label?: string; storage?: Named[] }[] },
    {
      allocationSets?: { label?: string; storage?: Record<string, { allocationSize?: number; ready?: boolean }> }[];
      lastUpdate?: string;
    }
  >;
  systemstatuses: Shape<unknown> & { data?: { nodes?: Record<string, string> } };
  computes: Shape<unknown> & { data?: Named[] };
  persistentstorageinstances: Shape<
    { fsType?: string; userID?: number; consumerReferences?: Reference[] },
    { state?: string; error?: ResourceError }
  >;
  nnfsystemstorages: Shape<unknown, Readiness>;
};

/** The kinds of which a job has one object for each node. */
export type JobPartRaw = {
  directivebreakdowns: Shape<{ directive?: string }, { ready?: boolean; error?: ResourceError }>;
  clientmounts: Shape<
    { node?: string; desiredState?: string },
    { mounts?: { state?: string; ready?: boolean }[]; error?: ResourceError }
  >;
  nnfnodeblockstorages: Shape<
    { allocations?: { access?: string[] }[] },
    Readiness & { allocations?: { accesses?: Record<string, unknown>; capacityAllocated?: number }[] }
  >;
  nnfnodestorages: Shape<unknown, Readiness & { health?: string }>;
  nnfstorages: Shape<unknown, Readiness>;
  nnfaccesses: Shape<{ desiredState?: string }, Readiness>;
  nnfdatamovements: Shape<
    unknown,
    {
      state?: string;
      status?: string;
      message?: string;
      startTime?: string;
      endTime?: string;
      commandStatus?: { progress?: number; lastMessageTime?: string };
      error?: ResourceError;
    }
  >;
};
