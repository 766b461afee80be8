import type * as z from "zod";
import type { ClusterCache } from "@/lib/cluster/cache";
import { DWS } from "@/lib/cluster/kinds/raw";
import { groupBy, present } from "@/lib/common/collections";
import { badField, badFields } from "@/lib/common/field-faults";
import { listed, plural } from "@/lib/common/words";
import type { JobReads } from "@/lib/record/jobs/start-jobs";
import { cutOffAmong } from "@/lib/record/jobs/stuck/dependencies";
import { detailOfEnded, type EndedJobNeeds, searchEndedJobs } from "@/lib/record/jobs/ended/ended-jobs";
import { fileSystemsIn, toFileSystemView } from "@/lib/record/jobs/file-systems";
import type { BoardJob } from "@/lib/record/jobs/job-board";
import type { JobDetail } from "@/lib/record/jobs/job-detail";
import { countsByState, filterJobs, isAtRisk } from "@/lib/record/jobs/job-list";
import type { JobView } from "@/lib/record/jobs/job-view";
import { totalOf } from "@/lib/record/jobs/leftovers";
import { type EndedJobView, nodesOf, pastOf } from "@/lib/record/jobs/ended/story-views";
import { howToSpell } from "@/lib/model/jobs/job-ids";
import { newStory } from "@/lib/model/jobs/job-story";
import type { Leftover } from "@/lib/model/jobs/jobs";
import { endpoint } from "@/lib/server/api/endpoint";
import { nothing } from "@/lib/server/api/fields";
import type { Settings } from "@/lib/server/settings/settings";
import type { ProblemStore } from "@/lib/store/problem-store";
import { allJobs, anyJobCalled } from "./job-called";
import * as schemas from "@/lib/server/api/schemas/job-schemas";
import { requireReady } from "@/lib/server/api/require-ready";

type Needs = EndedJobNeeds & { problems: ProblemStore; jobReads: JobReads; settings: Pick<Settings, "usersFile"> };

type Filter = z.output<typeof schemas.jobFilter>;

const ENDED_A_PAGE = 100;
const MOST_ENDED_A_PAGE = 1000;

/** Why a filter may have matched nothing, where the person could not guess that. */
function hintFor({ settings, jobs }: Needs, { id = "", user = "" }: Filter): string | null {
  if (/\D/.test(user) && !settings.usersFile && jobs.flux.status().state === "none")
    return "Warren knows users only by number. warren watch-flux or --users-file gives it their names.";
  return howToSpell(id);
}

const byOwner = (leftovers: Leftover[]) =>
  [...groupBy(leftovers, ({ name }) => name)].flatMap(([name, same]) =>
    same[0] ? { name, kind: same[0].kind, ...totalOf(same) } : [],
  );

const unreadStorage = (cache: ClusterCache) =>
  (["servers", "computes"] as const).filter((kind) => !cache.index.readable.has(kind));

/** Refuses a filter for ended jobs on the list of current ones, and the other way round. */
function refuseOtherListsFields(filter: Filter): void {
  const [fields, fault] = filter.ended
    ? [schemas.ONLY_FOR_CURRENT, "is only for jobs that have not ended"]
    : [schemas.ONLY_FOR_ENDED, "is only for jobs that have ended"];
  const given = fields.filter((field) => filter[field] !== undefined);
  if (given.length > 0) throw badFields(given.map((field) => ({ field, fault })));
}

async function currentJobs({ cache, jobs: board, jobReads }: Needs, filter: Filter) {
  await jobReads.inspector.awaitFirstReads();
  const all = allJobs(cache, board);
  const views = all.map(({ view }) => view);
  const jobs = filterJobs(cache.index, all, filter);
  const unread = unreadStorage(cache);
  return {
    jobs: jobs.slice(0, filter.limit),
    matching: jobs.length,
    total: all.length,
    totalStuck: views.filter(({ stuck }) => stuck).length,
    totalAtRisk: views.filter(isAtRisk).length,
    byState: countsByState(views),
    next: null,
    storageKnown: unread.length === 0,
    notices: [
      unread.length > 0 && `Warren cannot read ${listed(unread)}, so the jobs' rabbits and storage are unknown.`,
    ],
  };
}

function endedJobs(needs: Needs, { limit = ENDED_A_PAGE, cursor, ...filter }: Filter) {
  const { cache, jobStore } = needs;
  requireReady(cache);
  if (limit > MOST_ENDED_A_PAGE) throw badField("limit", "can be at most 1,000 for jobs that have ended");
  const { next, ...found } = searchEndedJobs(needs, { ...filter, limit, before: cursor });
  const { length: unsaved } = jobStore.unsaved;
  return {
    ...found,
    totalStuck: 0,
    totalAtRisk: 0,
    byState: [],
    next: next?.join("_") ?? null,
    storageKnown: true,
    notices: [
      unsaved > 0 && `This lacks the last ${plural(unsaved, "job")}, until the record can be written again.`,
      !cache.index.readable.has("workflows") && `Warren cannot read workflows.${DWS}, so it does not see jobs end.`,
    ],
  };
}

/** A job's detail without what it waits on and what helps, since finding those takes reads from the API server. */
function withoutCauses({ facts, view }: BoardJob): JobDetail {
  const { workflow, fileSystems } = facts;
  const none = { waitsOn: null, causes: [], cause: null, advice: [], unread: [] };
  return { ...view, ...none, directives: workflow.directives ?? [], fileSystems };
}

export const JOB_ENDPOINTS = {
  jobs: endpoint(
    {
      route: "GET /jobs",
      summary: "Every job, stuck ones first; or those that have ended",
      input: schemas.jobFilter,
      reply: schemas.jobs,
    },
    async (needs: Needs, filter) => {
      const { cache, jobReads } = needs;
      refuseOtherListsFields(filter);
      const { notices, ...found } = filter.ended ? endedJobs(needs, filter) : await currentJobs(needs, filter);
      const jobs: (JobView | EndedJobView)[] = found.jobs;
      return {
        stale: !cache.live,
        ...found,
        jobs,
        notices: present([jobs.length === 0 && hintFor(needs, filter), ...notices, jobReads.users?.fault]),
      };
    },
  ),
  job: endpoint(
    {
      route: "GET /jobs/{id}",
      summary: "One job, with its way through the states and what it waits on. It may have ended",
      input: schemas.oneJob,
      reply: schemas.jobDetail,
    },
    async (needs: Needs, { id, endedAt, causes = true }) => {
      const { cache, jobStore, jobReads } = needs;
      const { job, namesakes } = anyJobCalled(needs, id, endedAt);
      // If Workflows cannot be read, even an ended job is a stale answer: a newer job could have the same id.
      const isStale = () => !cache.live || !cache.index.readable.has("workflows");
      if ("endedAt" in job) return { ...detailOfEnded(needs, job), namesakes, storageKnown: true, stale: isStale() };
      const { facts } = job;
      const story = jobStore.live.get(facts.workflow.key) ?? newStory(facts.workflow);
      return {
        ...(causes ? await jobReads.inspector.detailOf(job) : withoutCauses(job)),
        ...pastOf(story, null),
        nodes: nodesOf(cache.index, facts.hosts),
        cutOff: cutOffAmong(needs, facts.rabbits),
        rabbitCount: facts.rabbits.length,
        namesakes,
        storageKnown: unreadStorage(cache).length === 0,
        stale: isStale(),
      };
    },
  ),
  fileSystems: endpoint(
    {
      route: "GET /file-systems",
      summary: "The persistent file systems, and leftover storage",
      input: nothing,
      reply: schemas.fileSystems,
    },
    async (needs: Needs) => {
      const { cache, jobs } = needs;
      const { inspector } = needs.jobReads;
      requireReady(cache);
      const { readable, tables } = cache.index;
      const views = fileSystemsIn(cache.index)?.map(async (fileSystem) => {
        const view = toFileSystemView(needs, fileSystem);
        return { ...view, degradedOn: view.degraded ? await inspector.degradedRabbits(fileSystem.key) : "" };
      });
      return {
        stale: !cache.live,
        fileSystems: views ? await Promise.all(views) : null,
        systemStorage: readable.has("nnfsystemstorages")
          ? tables.nnfsystemstorages.all().map(({ name, ready, error = null }) => ({ name, ready, message: error }))
          : null,
        leftovers: readable.has("servers") && readable.has("workflows") ? byOwner(jobs.leftovers()) : null,
        notices: present([
          inspector.sweepFault && `Some leftover storage may be missing here. ${inspector.sweepFault}`,
        ]),
      };
    },
  ),
};
