// Gathers what the checks go by for all that is not a rabbit: jobs, file systems, operations, NNF's versions and Warren.
import { groupBy, present } from "@/lib/common/collections";
import { isDueBack } from "@/lib/computes/due-back";
import type { Services } from "@/lib/engine/services";
import { troubleIn } from "@/lib/jobs/compute-management";
import { fileSystemsIn } from "@/lib/jobs/file-systems";
import { inOrder } from "@/lib/jobs/job-list";
import { isHeldByController } from "@/lib/jobs/stuck";
import { jobPath } from "@/lib/model/jobs/job-ids";
import { requestName } from "@/lib/actions/names";
import { userInWords } from "@/lib/model/jobs/job-words";
import { isDegraded } from "@/lib/model/objects/job-objects";
import type { Owner } from "@/lib/model/problems/advance";
import type { FactsAbout, Topic, WarrenFacts } from "@/lib/model/problems/facts";
import { idOf } from "@/lib/model/problems/problem";
import { isControllerPod, isLooping } from "@/lib/model/rabbits/software";
import { versionsAmong } from "@/lib/model/rabbits/versions";
import { awaitsApproval, hasOpenWork, type Step } from "@/lib/operations/operation";
import { rabbitsHoldingUp } from "@/lib/operations/places";
import { isReturning, phaseOf } from "@/lib/operations/step-progress";
import { dueOf } from "@/lib/operations/views";

export type Subject<About extends Topic> = { owner: Owner; facts: FactsAbout[About] };
/** One that is not listed has no problem, or is gone. Null says that they cannot be seen at the moment. */
export type Subjects<About extends Topic> = Subject<About>[] | null;

export const ownedBy = (key: string, subject: string, path: string): Owner => ({ key, rabbit: null, subject, path });

export function jobsToLookAt({ cache, jobs, problems }: Services): Subjects<"job"> {
  const entries = cache.live ? jobs.entries() : null;
  if (!entries) return null;
  const ofInterest = entries.filter(({ view }) => view.stuck || problems.get(idOf(view.workflow, "job-stuck")));
  // Of two Workflows with one name, in two namespaces, one that is stuck speaks for both.
  const byName = new Map(
    inOrder(ofInterest)
      .reverse()
      .map((entry) => [entry.view.workflow, entry]),
  );
  return [...byName.values()].map(({ view, facts, learned, verdict }) => ({
    owner: ownedBy(view.workflow, `Job ${view.jobId}`, jobPath(view)),
    facts: {
      workflow: view.workflow,
      awaitsController: verdict.awaitsController,
      user: userInWords(view),
      state: view.state,
      phase: view.phase,
      since: view.since,
      whyStuck: view.stuck ? present([view.problem, facts.workflow.error]).join(" ") : null,
      isInFlux: learned.inFlux,
      isUnread: verdict.isUnread,
    },
  }));
}

export function fileSystemsToLookAt({ cache }: Services): Subjects<"file system"> {
  const all = cache.live ? fileSystemsIn(cache.index) : null;
  if (!all) return null;
  // Two namespaces can each have one of the same name, and they then share a problem.
  return [...groupBy(all, ({ name }) => name)].map(([name, same]) => ({
    owner: ownedBy(name, name, "/storage"),
    facts: { isDegraded: same.some(isDegraded) },
  }));
}

export function controllerToLookAt({ cache, jobs, problems, clock }: Services): Subjects<"controller"> {
  if (!cache.live || !cache.index.readable.has("deployments")) return null;
  const [controller = null] = cache.index.tables.deployments.all();
  const held =
    cache.index.downController && jobs.entries()?.filter((job) => isHeldByController(job.facts, job.learned));
  const waiting = held?.map(({ view }) => view.workflow) ?? [];
  // That takes a look at every pod, and matters only to a problem that is open.
  const pods = problems.get(idOf("nnf", "nnf-controller-down")) ? cache.index.tables.pods.all() : [];
  const keepsCrashing = pods.some((pod) => isControllerPod(pod) && isLooping(pod, clock.now()));
  return [{ owner: ownedBy("nnf", "NNF's controller", "/jobs"), facts: { controller, waiting, keepsCrashing } }];
}

export function systemStorageToLookAt({ cache }: Services): Subjects<"system storage"> {
  const { readable, tables } = cache.index;
  if (!cache.live || !readable.has("nnfsystemstorages")) return null;
  function fencedAmong(key: string) {
    const hosts = new Set(tables.computes.get(key)?.hosts);
    return tables.storages.all().flatMap(({ key: rabbit, computes: links }) => {
      const computes = links.flatMap(({ name, status }) => (status === "Fenced" && hosts.has(name) ? name : []));
      return computes.length > 0 ? { rabbit, computes } : [];
    });
  }
  // Of two with one name, in two namespaces, one that has failed speaks for both.
  const failedLast = tables.nnfsystemstorages.all().sort((a, b) => Number(!b.error) - Number(!a.error));
  return [...new Map(failedLast.map((one) => [one.name, one])).values()].map(({ key, name, ready, error }) => ({
    owner: ownedBy(name, `System storage ${name}`, "/storage"),
    facts: { ready, error, fenced: error ? fencedAmong(key) : [] },
  }));
}

function ofOperation(services: Services, steps: Step[]): Subject<"operation">[] {
  if (!steps[0]) return [];
  const { operation } = steps[0];
  const { id, request, paused, client } = operation;
  const due = dueOf(services, steps);
  // A command that has begun needs no client to go on, and the silence of its own is a problem of its rabbit.
  const needsClient = steps.some(
    (step) => step.waiting?.on === "client" || (phaseOf(step) === "at-work" && !step.workStarted?.run),
  );
  const isComingBack = (rabbit: string) => services.operations.underWayOn(rabbit).some(isReturning);
  const leftOut = rabbitsHoldingUp(steps);
  const facts = {
    id,
    stopped: paused?.by === null ? paused : null,
    lacksClient: client === "gone" && needsClient && services.workers.visitsTo(operation).length === 0,
    run: request.run,
    heldUpBy: leftOut.some(isComingBack) || steps.some(hasOpenWork) ? [] : leftOut,
    late: due?.late.length ? { state: due.state, rabbits: due.late.map(({ name }) => name) } : null,
    awaitsApproval: awaitsApproval(operation),
  };
  return [{ owner: ownedBy(id, `The ${requestName(request)}`, `/operations/${id}`), facts }];
}

export const operationsToLookAt = (services: Services): Subjects<"operation"> =>
  services.operations.underWayIds().flatMap((id) => ofOperation(services, services.operations.stepsOf(id)));

/** It costs time in proportion to the fleet. */
export function versionsToLookAt({ cache }: Services): Subjects<"versions"> {
  if (!cache.live || !cache.index.readable.has("pods")) return null;
  const facts = { versions: versionsAmong(cache.rabbits()) };
  return [{ owner: ownedBy("nnf", "NNF's versions", "/#versions"), facts }];
}

function computesOf(services: Services): WarrenFacts["computes"] {
  const { now } = services.computeManagement;
  const drains = troubleIn(now) ? services.computeDrains.all() : [];
  return {
    ...now,
    waiting: drains.flatMap((drain) => (drain.state === "asked" || isDueBack(services, drain) ? drain.rabbit : [])),
  };
}

export function warrenToLookAt(services: Services, webhook: WarrenFacts["webhook"]): Subjects<"warren"> {
  const { cache, database, jobs } = services;
  const { ready, trouble } = cache.status();
  const { state, since } = jobs.flux.status();
  const facts: WarrenFacts = {
    view: !trouble ? "live" : !ready && trouble.code === "connecting" ? "connecting" : trouble,
    recordFault: database.fault,
    flux: { state: state === "silent" && !jobs.flux.hasReported ? "unheard" : state, since },
    computes: computesOf(services),
    webhook,
  };
  return [{ owner: ownedBy("warren", "Warren", "/"), facts }];
}
