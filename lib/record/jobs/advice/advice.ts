// A piece of advice for a job, and what it is worked out from.
import type * as z from "zod";
import type { PartKind } from "@/lib/cluster/kinds/job-parts";
import type { Cost } from "@/lib/model/jobs/costs";
import { jobNumber } from "@/lib/model/jobs/job-ids";
import type { WorkflowObject } from "@/lib/model/objects/job-objects";
import type { ControllerObject } from "@/lib/model/objects/objects";
import type { Problem } from "@/lib/model/problems/problem";
import type { NodeWait } from "@/lib/record/jobs/stuck/holdups";
import type { Holders, StuckKind } from "@/lib/record/jobs/stuck/stuck";
import type { adviceSchema } from "@/lib/record/jobs/job-view-schemas";

export type JobAdvice = z.infer<typeof adviceSchema>;

export type AdvisedJob = {
  workflow: WorkflowObject;
  stuck: StuckKind | null;
  /** Those that hold it up. */
  findings: NodeWait[];
  holders: Holders;
  /** The problems that say why its holders do not answer, and the other problems of its rabbits. */
  causes: Problem[];
  otherFaults: Problem[];
  controller: ControllerObject | null;
  /** Flux is known to be done with the job, and then takes no command for it. */
  hasEnded: boolean;
  /** The rabbits on which it still has storage, and those that Flux has disabled for it. */
  withStorage: string[];
  disabledFor: string[];
  /** The kinds that Warren could not read. */
  unread: PartKind[];
};

/** The rabbits that hold the job although Warren knows of no fault on them that says why. */
export const unexplainedRabbits = ({ holders, causes }: AdvisedJob) =>
  holders.rabbits.filter((name) => !causes.some(({ rabbit }) => rabbit === name));

export const advice = (cost: Cost | null, text: string, command: string | null = null): JobAdvice => ({
  text,
  command,
  cost,
});

/** `spec.jobID` is free text, and these commands are pasted into a root shell. */
export const idOf = ({ jobId, name }: WorkflowObject) =>
  /^\w+$/.test(jobId) ? jobId : (jobNumber(name)?.toString() ?? "JOBID");

const addressOf = ({ key, name }: WorkflowObject) => `workflow -n ${key.slice(0, key.indexOf("/"))} ${name}`;

export const readWorkflow = (workflow: WorkflowObject) =>
  advice("nothing", "Read all that DWS and NNF report of the job.", `kubectl get ${addressOf(workflow)} -o yaml`);

export const patchOf = (workflow: WorkflowObject, patch: object) =>
  `kubectl patch ${addressOf(workflow)} --type=merge -p '${JSON.stringify(patch)}'`;
