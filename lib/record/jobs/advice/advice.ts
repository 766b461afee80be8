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
  /** What the job waits for, node by node, without the copies that are moving. */
  waits: NodeWait[];
  holders: Holders;
  /** The problems that explain why the nodes in `holders` do not answer. */
  causes: Problem[];
  /** The other problems of the job's rabbits. */
  otherFaults: Problem[];
  /** NNF's controller if it is down, and otherwise null. */
  controller: ControllerObject | null;
  /** Flux is known to be done with the job, so Flux's commands for the job would fail. */
  hasEnded: boolean;
  /** The rabbits on which the job still has storage. */
  withStorage: string[];
  /** The rabbits that Flux has disabled because of this job. */
  disabledFor: string[];
  /** The kinds of the job's objects that Warren could not list. */
  unread: PartKind[];
};

/** The rabbits that hold the job up although they have no problem that explains why. */
export const unexplainedRabbits = ({ holders, causes }: AdvisedJob) =>
  holders.rabbits.filter((name) => !causes.some(({ rabbit }) => rabbit === name));

export const advice = (cost: Cost | null, text: string, command: string | null = null): JobAdvice => ({
  text,
  command,
  cost,
});

/** The job's id for use in a command. `spec.jobID` is free text, and the command is pasted into a root shell. */
export const idOf = ({ jobId, name }: WorkflowObject) =>
  /^\w+$/.test(jobId) ? jobId : (jobNumber(name)?.toString() ?? "JOBID");

const addressOf = ({ key, name }: WorkflowObject) => `workflow -n ${key.slice(0, key.indexOf("/"))} ${name}`;

export const readWorkflow = (workflow: WorkflowObject) =>
  advice("nothing", "Read all that DWS and NNF report of the job.", `kubectl get ${addressOf(workflow)} -o yaml`);

export const patchOf = (workflow: WorkflowObject, patch: object) =>
  `kubectl patch ${addressOf(workflow)} --type=merge -p '${JSON.stringify(patch)}'`;
