// Gathers the facts for the checks of everything but rabbits: jobs, file systems, system storage, NNF's controller and
// versions, and Warren itself.
import type { ClusterCache } from "@/lib/cluster/cache";
import type { Clock } from "@/lib/common/clock";
import type { JobBoard } from "@/lib/record/jobs/job-board";
import type { Database } from "@/lib/store/database";
import type { ProblemStore } from "@/lib/store/problem-store";
import { groupBy, present } from "@/lib/common/collections";
import { fileSystemsIn } from "@/lib/record/jobs/file-systems";
import { inOrder } from "@/lib/record/jobs/job-list";
import { isHeldByController } from "@/lib/record/jobs/stuck/stuck";
import { jobPath } from "@/lib/model/jobs/job-ids";
import { userInWords } from "@/lib/model/jobs/job-words";
import { isDegraded } from "@/lib/model/objects/job-objects";
import type { Owner } from "@/lib/model/problems/advance";
import type { FactsAbout, Topic, WarrenFacts } from "@/lib/model/problems/facts";
import { idOf } from "@/lib/model/problems/problem";
import { isControllerPod, isLooping } from "@/lib/model/rabbits/software";
import { versionsAmong } from "@/lib/model/rabbits/versions";

export type SubjectNeeds = {
  cache: ClusterCache;
  jobs: JobBoard;
  problems: ProblemStore;
  database: Database;
  clock: Clock;
};

export type ProblemSubject<About extends Topic> = { owner: Owner; facts: FactsAbout[About] };
/**
 * The things to check. One that is not listed is gone or has no problem, so its open problems are closed. Null says
 * that they cannot be seen at the moment, and closes nothing.
 */
export type ProblemSubjects<About extends Topic> = ProblemSubject<About>[] | null;

export const ownedBy = (key: string, subject: string, path: string): Owner => ({ key, rabbit: null, subject, path });

export function jobsToLookAt({ cache, jobs, problems }: SubjectNeeds): ProblemSubjects<"job"> {
  const entries = cache.live ? jobs.entries() : null;
  if (!entries) return null;
  const ofInterest = entries.filter(({ view }) => view.stuck || problems.get(idOf(view.workflow, "job-stuck")));
  // Workflows with one name in two namespaces share a problem. A stuck one comes last here, and so wins in the map.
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

export function fileSystemsToLookAt({ cache }: SubjectNeeds): ProblemSubjects<"file system"> {
  const all = cache.live ? fileSystemsIn(cache.index) : null;
  if (!all) return null;
  // Two namespaces can each have one of the same name, and they then share a problem.
  return [...groupBy(all, ({ name }) => name)].map(([name, same]) => ({
    owner: ownedBy(name, name, "/storage"),
    facts: { isDegraded: same.some(isDegraded) },
  }));
}

export function controllerToLookAt({ cache, jobs, problems, clock }: SubjectNeeds): ProblemSubjects<"controller"> {
  if (!cache.live || !cache.index.readable.has("deployments")) return null;
  const [controller = null] = cache.index.tables.deployments.all();
  const candidates = cache.index.downController ? (jobs.entries() ?? []) : [];
  const waiting = candidates
    .filter((job) => isHeldByController(job.facts, job.learned))
    .map(({ view }) => view.workflow);
  // Finding a crash loop reads every pod, and matters only while the controller's problem is open.
  const pods = problems.get(idOf("nnf", "nnf-controller-down")) ? cache.index.tables.pods.all() : [];
  const keepsCrashing = pods.some((pod) => isControllerPod(pod) && isLooping(pod, clock.now()));
  return [{ owner: ownedBy("nnf", "NNF's controller", "/jobs"), facts: { controller, waiting, keepsCrashing } }];
}

export function systemStorageToLookAt({ cache }: SubjectNeeds): ProblemSubjects<"system storage"> {
  const { readable, tables } = cache.index;
  if (!cache.live || !readable.has("nnfsystemstorages")) return null;
  function fencedAmong(key: string) {
    const hosts = new Set(tables.computes.get(key)?.hosts);
    return tables.storages.all().flatMap(({ key: rabbit, computes: links }) => {
      const computes = links.flatMap(({ name, status }) => (status === "Fenced" && hosts.has(name) ? name : []));
      return computes.length > 0 ? { rabbit, computes } : [];
    });
  }
  // Two with one name in two namespaces share a problem. A failed one is sorted last, and so wins in the map.
  const failedLast = tables.nnfsystemstorages.all().sort((a, b) => Number(!b.error) - Number(!a.error));
  return [...new Map(failedLast.map((one) => [one.name, one])).values()].map(({ key, name, ready, error }) => ({
    owner: ownedBy(name, `System storage ${name}`, "/storage"),
    facts: { ready, error, fenced: error ? fencedAmong(key) : [] },
  }));
}

/** This goes through every rabbit, so call it sparingly. */
export function versionsToLookAt({ cache }: SubjectNeeds): ProblemSubjects<"versions"> {
  if (!cache.live || !cache.index.readable.has("pods")) return null;
  const facts = { versions: versionsAmong(cache.rabbits()) };
  return [{ owner: ownedBy("nnf", "NNF's versions", "/#versions"), facts }];
}

function viewOf({ ready, trouble }: ReturnType<ClusterCache["status"]>): WarrenFacts["view"] {
  if (!trouble) return "live";
  return !ready && trouble.code === "connecting" ? "connecting" : trouble;
}

export function warrenToLookAt(
  { cache, database, jobs }: SubjectNeeds,
  { computes, webhook }: Pick<WarrenFacts, "computes" | "webhook">,
): ProblemSubjects<"warren"> {
  const view = viewOf(cache.status());
  const { state, since } = jobs.flux.status();
  const facts: WarrenFacts = {
    view,
    recordFault: database.fault,
    flux: { state: state === "silent" && !jobs.flux.hasReported ? "unheard" : state, since },
    computes,
    webhook,
  };
  return [{ owner: ownedBy("warren", "Warren", "/"), facts }];
}
