// A rabbit as pages and scripts see it.
import type { NoteView } from "@/lib/model/outages/note-view";
import { troubleFrom } from "@/lib/model/problems/dependents";
import type { Problem } from "@/lib/model/problems/problem";
import { brokenLinks, type Context, isInService, statesOf } from "./condition";
import { readyDrives, type Slot, slotsOf } from "@/lib/model/hardware/drives";
import { compressHostlist } from "@/lib/model/hostlists/hostlist";
import { type ActiveJob, type Job, type StandingStorage, toActiveJob } from "@/lib/model/jobs/jobs";
import { hasNote } from "@/lib/model/outages/notes";
import { leadOf, notesOf } from "@/lib/model/outages/row-notes";
import {
  type Condition,
  HOSTNAME_LABEL,
  type Link,
  type PodHealth,
  type PodObject,
  type Taint,
} from "@/lib/model/objects/objects";
import {
  isClearable,
  isNodeSilent,
  isOverdue,
  isUncountedBySlurm,
  lingeringCause,
  terminatingPods,
} from "@/lib/model/pods/pods";
import { type InFlux, inFlux } from "@/lib/model/flux/flux-view";
import { freeAtOf } from "@/lib/model/flux/job-ends";
import type { Rabbit } from "./rabbit";
import { isReporting } from "./software";
import type { State } from "./states";
import { keepsComputesOut } from "./computes-out";
import { isSafeToPowerOff, nextStep, powerOffVerdict, type SwapStage, swapStages } from "./swap";
import { explainTaint } from "@/lib/model/pods/taints";

export type Row = {
  name: string;
  status: string;
  disabled: boolean;
  drained: boolean;
  reason: string | null;
  jobCount: number | null;
  /** When the last of its jobs reaches its time limit. */
  freeAt: string | null;
  terminatingCount: number | null;
  /** Of those, the overdue ones that Warren can clear. Their becoming a problem has the row made again. */
  clearableCount: number;
  /** These two are null while the rabbit reports nothing, as what it last said may be old. */
  readyDrives: number | null;
  readyLinks: number | null;
  computeCount: number;
  taints: Omit<Taint, "timeAdded">[];
  /** False when Nodes cannot be read, so that `taints` and `labels` say nothing. */
  nodeKnown: boolean;
  states: [State, ...State[]];
  by: string | null;
  via: string | null;
  /** The reason's author, where that is not who took it out. */
  reasonBy: string | null;
  since: string | null;
  /** Each way in which it is out. `reason`, `by`, `via` and `since` are those of one of them. */
  notes: NoteView[];
  /** Its Storage has a reason or date annotation, in force or left over. */
  hasNotes: boolean;
  /** Job ids and Workflow names, for search. */
  jobNames: string[];
  /** Those of its persistent and system storage, for search. */
  storageNames: string[];
  activeJobs: ActiveJob[];
  computeHostlist: string;
  /** Flux may use it, and it can run the jobs. `states` then holds "ready". */
  inService: boolean;
  computesAffected: number;
  /** The total, in bytes. */
  capacity: number | null;
  /** The bytes in use now. */
  allocated: number | null;
  labels: Record<string, string>;
  /** Its Storage's own, where it has any besides the one that makes it a rabbit. */
  storageLabels?: Record<string, string>;
  /** Its open ones. */
  problems: Problem[];
  /** No kubelet answers on it. A rabbit can be offline and still on. */
  silent: boolean;
  /** The sentence that says so, when the rabbit is safe to power off. */
  powerOff: string | null;
};

export type PodView = Pick<
  PodObject,
  "namespace" | "name" | "role" | "phase" | "ready" | "graceEnds" | "scheduler" | keyof PodHealth
> & {
  rabbit: string;
  /** Why a Terminating pod is likely to linger. */
  cause: string | null;
  /** No kubelet answers there, so its log cannot be read. */
  nodeDown: boolean;
  /** Warren can clear it once it is overdue. */
  clearable: boolean;
  uncountedBySlurm: boolean;
};

export type RabbitDetail = Row & {
  nextStep: string;
  swap: SwapStage[];
  /** `warning` is what is wrong with this rabbit for the job. */
  jobs: (Job & ActiveJob & { warning: string | null })[] | null;
  storage: StandingStorage[] | null;
  pods: PodView[] | null;
  computes: (Link & InFlux)[];
  /** Warren keeps its computes drained in Flux, and no operation is at work on it. */
  keepsComputesOut: boolean;
  drives: Slot[];
  taintDetails: (Taint & { owner: string; meaning: string })[];
  conditions: Condition[];
  testing: boolean;
};

export function toRow(rabbit: Rabbit, context: Context): Row {
  const notes = notesOf(rabbit, context.causes);
  const { [HOSTNAME_LABEL]: _ownName, ...labels } = rabbit.node?.labels ?? context.labelsWithoutNode ?? {};
  const inService = isInService(rabbit, context);
  const { drives, computes: links } = rabbit.storage;
  const isHeard = isReporting(rabbit);
  return {
    name: rabbit.name,
    status: rabbit.storage.status,
    disabled: rabbit.disabled,
    drained: rabbit.drained,
    ...leadOf(notes, inService),
    notes,
    jobCount: rabbit.jobs?.length ?? null,
    freeAt: freeAtOf(context.jobNotes, rabbit.jobs),
    terminatingCount: rabbit.pods && terminatingPods(rabbit).length,
    clearableCount: terminatingPods(rabbit).filter((pod) => isOverdue(pod, context.now) && isClearable(rabbit, pod))
      .length,
    readyDrives: isHeard && drives.length > 0 ? readyDrives(rabbit).length : null,
    readyLinks: isHeard && links.length > 0 ? links.filter(({ status }) => status === "Ready").length : null,
    computeCount: rabbit.computes.length,
    taints: rabbit.taints.map(({ timeAdded: _timeAdded, ...taint }) => taint),
    nodeKnown: rabbit.nodeKnown,
    states: statesOf(rabbit, context),
    hasNotes: hasNote(rabbit.storage, "disable") || hasNote(rabbit.storage, "drain"),
    storageNames: rabbit.standing?.map(({ name }) => name) ?? [],
    jobNames: rabbit.jobs?.flatMap(({ jobId, workflow }) => [jobId, workflow]) ?? [],
    activeJobs: rabbit.jobs?.map((job) => toActiveJob(job, context.jobNotes)) ?? [],
    computeHostlist: compressHostlist(rabbit.computes.map(({ name }) => name)),
    inService,
    computesAffected: (inService ? brokenLinks(rabbit.storage) : rabbit.computes).length,
    capacity: rabbit.nnfNode?.capacity ?? null,
    allocated: rabbit.allocated === null ? null : rabbit.allocated + (context.jobNotes?.orphanBytes ?? 0),
    labels,
    storageLabels: rabbit.storage.labels,
    problems: context.problems,
    silent: isNodeSilent(rabbit),
    powerOff: isSafeToPowerOff(rabbit, context) ? powerOffVerdict(rabbit) : null,
  };
}

export function toPodView(rabbit: Rabbit, pod: PodObject): PodView {
  const { namespace, name, role, phase, ready, graceEnds, scheduler } = pod;
  const { restarts, lastExit, lastExitCode, lastExitAt, waiting, waitingMessage, images, containers } = pod;
  return {
    namespace,
    name,
    role,
    phase,
    ready,
    graceEnds,
    scheduler,
    restarts,
    lastExit,
    lastExitCode,
    lastExitAt,
    waiting,
    waitingMessage,
    images,
    containers,
    rabbit: rabbit.name,
    cause: graceEnds === null ? null : lingeringCause(rabbit, pod),
    nodeDown: isNodeSilent(rabbit),
    clearable: graceEnds !== null && isClearable(rabbit, pod),
    uncountedBySlurm: isUncountedBySlurm(rabbit, pod),
  };
}

export function toDetail(rabbit: Rabbit, context: Context): RabbitDetail {
  function withWarning(job: Job) {
    const trouble = troubleFrom(rabbit, context.problems, job.workflow);
    return { ...job, ...toActiveJob(job, context.jobNotes), warning: trouble && `This rabbit ${trouble}.` };
  }
  return {
    ...toRow(rabbit, context),
    nextStep: nextStep(rabbit, context),
    swap: swapStages(rabbit, context),
    jobs: rabbit.jobs?.map(withWarning) ?? null,
    storage: rabbit.standing,
    pods: rabbit.pods?.map((pod) => toPodView(rabbit, pod)) ?? null,
    computes: rabbit.computes.map((link) => ({ ...link, ...inFlux(context.jobNotes?.flux, link.name) })),
    keepsComputesOut: keepsComputesOut(rabbit, context),
    drives: slotsOf(rabbit),
    taintDetails: rabbit.taints.map((taint) => ({ ...taint, ...explainTaint(taint) })),
    conditions: rabbit.node?.conditions ?? [],
    testing: rabbit.storage.testing,
  };
}
