import { DWS } from "@/lib/cluster/raw";
import { groupBy, present } from "@/lib/common/collections";
import { Refusal } from "@/lib/common/refusal";
import { listed } from "@/lib/common/words";
import type { Services } from "@/lib/engine/services";
import { fileSystemsIn, toFileSystemView } from "@/lib/jobs/file-systems";
import type { Entry } from "@/lib/jobs/job-board";
import { filterJobs } from "@/lib/jobs/job-list";
import { compressHostlist } from "@/lib/model/hostlists/hostlist";
import { howToSpell, namesJob } from "@/lib/model/jobs/job-ids";
import type { Leftover } from "@/lib/model/jobs/jobs";
import { leftoverRemedy } from "@/lib/model/problems/job-checks";
import { remedyText } from "@/lib/model/problems/remedies";
import { endpoint } from "./endpoint";
import { nothing } from "./fields";
import * as schemas from "./job-schemas";
import { requireReady } from "./require-ready";

function allJobs(services: Services): Entry[] {
  requireReady(services);
  const entries = services.jobs.entries();
  if (entries) return entries;
  const message = `Jobs are unknown: Warren cannot read workflows.${DWS}, which it needs the right to list and watch.`;
  throw new Refusal(503, "jobs-unknown", message);
}

export function jobCalled(services: Services, id: string): Entry {
  const isNamed = namesJob(id);
  const named = allJobs(services).filter(({ view }) => isNamed(view));
  const exact = named.filter(({ view }) => view.workflow === id.toLowerCase());
  const [found, ...others] = exact.length > 0 ? exact : named;
  const left = found ? [] : services.jobs.leftovers().filter(({ name }) => isNamed({ jobId: name, workflow: name }));
  if (left.length > 0) {
    const remedy = leftoverRemedy(left);
    const message = `The job ${id} has ended, and has left storage on ${compressHostlist(left.map(({ rabbit }) => rabbit))}. ${remedyText(remedy)}`;
    throw new Refusal(404, "unknown-job", message, { leftover: true, command: remedy.command });
  }
  if (!found) {
    const why = howToSpell(id) ?? "A job has one only if it uses rabbits, and only until it has ended.";
    throw new Refusal(404, "unknown-job", `No Workflow belongs to the job ${id}. ${why}`);
  }
  if (others.length === 0 || exact.length > 0) return found;
  const names = listed(named.map(({ view }) => view.workflow));
  throw new Refusal(400, "ambiguous-job", `${id} is the id of ${names}. Give the Workflow's name.`);
}

/** Why what was typed matches nothing, where that is not plain. */
function hintFor({ settings, jobs }: Services, { id = "", user = "" }: { id?: string; user?: string }): string | null {
  if (/\D/.test(user) && !settings.usersFile && jobs.flux.status().state === "none")
    return "Warren knows users only by number. warren watch-flux or --users-file gives it their names.";
  return howToSpell(id);
}

const byOwner = (leftovers: Leftover[]) =>
  [...groupBy(leftovers, ({ name }) => name)].map(([name, same]) => ({
    name,
    rabbits: compressHostlist(same.map(({ rabbit }) => rabbit)),
    bytes: same.reduce<number | null>((sum, { bytes }) => (sum === null || bytes === null ? null : sum + bytes), 0),
  }));

export const JOB_ENDPOINTS = {
  jobs: endpoint(
    { route: "GET /jobs", summary: "Every job, stuck ones first", input: schemas.jobFilter, reply: schemas.jobs },
    async ({ services, jobReads }, filter) => {
      await jobReads.inspector.awaitFirstReads();
      const { cache } = services;
      const all = allJobs(services);
      const jobs = filterJobs(cache.index, all, filter);
      const unread = (["servers", "computes"] as const).filter((kind) => !cache.index.readable.has(kind));
      return {
        stale: !cache.live,
        jobs: jobs.slice(0, filter.limit),
        matching: jobs.length,
        total: all.length,
        totalStuck: all.filter(({ view }) => view.stuck).length,
        /** Whether `rabbits` and `bytes` can be trusted. */
        storageKnown: unread.length === 0,
        notices: present([
          jobs.length === 0 && hintFor(services, filter),
          unread.length > 0 && `Warren cannot read ${listed(unread)}, so the jobs' rabbits and storage are unknown.`,
          jobReads.users?.fault,
        ]),
      };
    },
  ),
  job: endpoint(
    {
      route: "GET /jobs/{id}",
      summary: "One job, with what it waits on",
      input: schemas.jobName,
      reply: schemas.jobDetail,
    },
    async ({ services, jobReads }, { id }) => ({
      ...(await jobReads.inspector.detailOf(jobCalled(services, id))),
      stale: !services.cache.live,
    }),
  ),
  fileSystems: endpoint(
    {
      route: "GET /file-systems",
      summary: "The persistent file systems, and leftover storage",
      input: nothing,
      reply: schemas.fileSystems,
    },
    async ({ services, jobReads: { inspector } }) => {
      requireReady(services);
      const { cache, jobs } = services;
      const { readable, tables } = cache.index;
      const views = fileSystemsIn(cache.index)?.map(async (fileSystem) => {
        const view = toFileSystemView(services, fileSystem);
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
