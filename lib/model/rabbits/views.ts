// A rabbit as the JSON API gives it: a `Row` in lists, and a `RabbitDetail` for its own page.
import type * as z from "zod";
import { troubleFrom } from "@/lib/model/problems/dependents";
import type { podViewSchema } from "@/lib/model/pods/pod-schemas";
import { brokenLinks, type Context, isInService, statesOf } from "./condition";
import { readyDrives, slotsOf } from "@/lib/model/hardware/drives";
import { compressHostlist } from "@/lib/model/hostlists/hostlist";
import { type Job, toActiveJob } from "@/lib/model/jobs/jobs";
import { hasReasonAnnotations } from "@/lib/model/outages/reason-annotations";
import { leadOf, causeViewsOf } from "@/lib/model/outages/row-causes";
import { HOSTNAME_LABEL, type PodObject } from "@/lib/model/objects/objects";
import {
  isClearable,
  isNodeSilent,
  isOverdue,
  isUncountedBySlurm,
  lingeringCause,
  terminatingPods,
} from "@/lib/model/pods/pods";
import { inFlux } from "@/lib/model/flux/flux-view";
import { freeAtOf } from "@/lib/model/flux/job-ends";
import type { Rabbit } from "./rabbit";
import { isReporting } from "./software";
import { keepsComputesOut } from "./computes-out";
import { isSafeToPowerOff, nextStep, powerOffVerdict, swapStages } from "./swap";
import { explainTaint } from "@/lib/model/pods/taints";
import type { rabbitDetailSchema, rowSchema } from "./rabbit-schemas";

export type Row = z.infer<typeof rowSchema>;

export type PodView = z.infer<typeof podViewSchema>;

export type RabbitDetail = z.infer<typeof rabbitDetailSchema>;

export function toRow(rabbit: Rabbit, context: Context) {
  const causes = causeViewsOf(rabbit, context.causes);
  const { [HOSTNAME_LABEL]: _ownName, ...labels } = rabbit.node?.labels ?? context.labelsWithoutNode ?? {};
  const inService = isInService(rabbit, context);
  const { drives, computes: links } = rabbit.storage;
  const isHardwareCurrent = isReporting(rabbit);
  return {
    name: rabbit.name,
    status: rabbit.storage.status,
    disabled: rabbit.disabled,
    drained: rabbit.drained,
    ...leadOf(causes, inService),
    notes: causes,
    jobCount: rabbit.jobs?.length ?? null,
    freeAt: freeAtOf(context.jobInsight, rabbit.jobs),
    terminatingCount: rabbit.pods && terminatingPods(rabbit).length,
    clearableCount: terminatingPods(rabbit).filter((pod) => isOverdue(pod, context.now) && isClearable(rabbit, pod))
      .length,
    readyDrives: isHardwareCurrent && drives.length > 0 ? readyDrives(rabbit).length : null,
    readyLinks: isHardwareCurrent && links.length > 0 ? links.filter(({ status }) => status === "Ready").length : null,
    computeCount: rabbit.computes.length,
    taints: rabbit.taints.map(({ timeAdded: _timeAdded, ...taint }) => taint),
    nodeKnown: rabbit.nodeKnown,
    states: statesOf(rabbit, context),
    hasNotes: hasReasonAnnotations(rabbit.storage, "disable") || hasReasonAnnotations(rabbit.storage, "drain"),
    storageNames: rabbit.standing?.map(({ name }) => name) ?? [],
    jobNames: rabbit.jobs?.flatMap(({ jobId, workflow }) => [jobId, workflow]) ?? [],
    activeJobs: rabbit.jobs?.map((job) => toActiveJob(job, context.jobInsight)) ?? [],
    computeHostlist: compressHostlist(rabbit.computes.map(({ name }) => name)),
    inService,
    computesAffected: (inService ? brokenLinks(rabbit.storage) : rabbit.computes).length,
    capacity: rabbit.nnfNode?.capacity ?? null,
    allocated: rabbit.allocated === null ? null : rabbit.allocated + (context.jobInsight?.orphanBytes ?? 0),
    labels,
    storageLabels: rabbit.storage.labels,
    problems: context.problems,
    silent: isNodeSilent(rabbit),
    powerOff: isSafeToPowerOff(rabbit, context) ? powerOffVerdict(rabbit) : null,
  } satisfies Row;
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

export function toDetail(rabbit: Rabbit, context: Context) {
  function withWarning(job: Job) {
    const trouble = troubleFrom(rabbit, context.problems, job.workflow);
    return { ...job, ...toActiveJob(job, context.jobInsight), warning: trouble && `This rabbit ${trouble}.` };
  }
  return {
    ...toRow(rabbit, context),
    nextStep: nextStep(rabbit, context),
    swap: swapStages(rabbit, context),
    jobs: rabbit.jobs?.map(withWarning) ?? null,
    storage: rabbit.standing,
    pods: rabbit.pods?.map((pod) => toPodView(rabbit, pod)) ?? null,
    computes: rabbit.computes.map((link) => ({ ...link, ...inFlux(context.jobInsight?.flux, link.name) })),
    keepsComputesOut: keepsComputesOut(rabbit, context),
    drives: slotsOf(rabbit),
    taintDetails: rabbit.taints.map((taint) => ({ ...taint, ...explainTaint(taint) })),
    conditions: rabbit.node?.conditions ?? [],
    testing: rabbit.storage.testing,
  } satisfies RabbitDetail;
}
