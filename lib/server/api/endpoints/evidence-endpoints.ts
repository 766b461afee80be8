import * as z from "zod";
import type { Caller } from "@/lib/maintenance/permissions/caller";
import type { Permissions } from "@/lib/maintenance/permissions/permissions";
import type { EndedJobNeeds } from "@/lib/record/jobs/ended/ended-jobs";
import type { JobReads } from "@/lib/record/jobs/start-jobs";
import { type BundleNeeds, bundleOfJob, bundleOfRabbit } from "@/lib/server/evidence/bundle";
import { EventLists } from "@/lib/server/evidence/event-lists";
import { eventsOfRabbit } from "@/lib/server/evidence/events";
import { MOST_LINES, podOn, type Reader, readLog } from "@/lib/server/evidence/logs";
import { readRelease } from "@/lib/server/evidence/release";
import { versionsAmong } from "@/lib/model/rabbits/versions";
import { download } from "@/lib/server/api/download";
import { endpoint } from "@/lib/server/api/endpoint";
import { nothing, oneOf, optional } from "@/lib/server/api/fields";
import { rabbitName } from "@/lib/server/api/schemas/fleet-schemas";
import { versionSchema } from "@/lib/model/rabbits/rabbit-schemas";
import { eventsSchema } from "@/lib/server/evidence/event-schemas";
import { jobCalled } from "./job-called";
import { jobName } from "@/lib/server/api/schemas/job-schemas";
import { type RabbitNeeds, readRabbit, requireRabbit } from "@/lib/server/api/reads";
import { requireReady } from "@/lib/server/api/require-ready";

type Needs = BundleNeeds & RabbitNeeds & EndedJobNeeds & { permissions: Permissions; jobReads: JobReads };

const MOST_EVENTS = 100;

const name = optional(z.string().trim().toLowerCase().max(320));

const readerOf = ({ api, permissions }: Needs, caller: Caller): Reader => ({
  api,
  caller,
  inquiry: permissions.fresh(caller),
});

const archive = (name: string, bytes: Buffer) => download(`${name}.tar.gz`, new Uint8Array(bytes));

export const EVIDENCE_ENDPOINTS = {
  events: endpoint(
    {
      route: "GET /rabbits/{name}/events",
      summary: "The recent Events of its Node, its pods past and present, and their DaemonSets, newest first",
      input: rabbitName,
      reply: eventsSchema.extend({ older: z.number().describe("How many older Events are left out") }),
    },
    async ({ cache, api }: Needs, given) => {
      const { events, unread } = await new EventLists(api).read(eventsOfRabbit(requireRabbit(cache, given.name)));
      return { events: events?.slice(0, MOST_EVENTS) ?? null, older: events?.slice(MOST_EVENTS).length ?? 0, unread };
    },
  ),
  log: endpoint(
    {
      route: "GET /rabbits/{name}/log",
      summary: "The end of a pod's log, by default its node manager's",
      input: rabbitName.extend({
        pod: name,
        container: name,
        previous: optional(oneOf(["true", "false"])),
        lines: optional(z.coerce.number().int().min(1).max(MOST_LINES)),
      }),
      reply: z.object({
        pod: z.string().describe("As namespace/name"),
        container: z.string(),
        previous: z.boolean().describe("It is the log of the container's run before this one"),
        log: z.string().describe("Each line begins with its time"),
        cut: z.boolean().describe("Older lines are left out, to keep to 1 MiB"),
      }),
    },
    (needs: Needs, { name: rabbit, pod, previous, ...wanted }, { caller }) =>
      readLog(readerOf(needs, caller), podOn(requireRabbit(needs.cache, rabbit), pod), {
        ...wanted,
        previous: previous === "true",
      }),
  ),
  versions: endpoint(
    {
      route: "GET /versions",
      summary: "NNF's release, and the rabbits on each of its images",
      input: nothing,
      reply: z.object({
        release: z.string().nullable().describe("As nnf-deploy has labelled NNF's controller. Null where it has not"),
        unread: z.string().nullable().describe("Why the release could not be read"),
        images: z.array(versionSchema).nullable().describe("Null when pods cannot be read"),
      }),
    },
    async ({ cache, api }: Needs) => {
      requireReady(cache);
      return {
        ...(await readRelease(api)),
        images: cache.index.readable.has("pods") ? versionsAmong(cache.rabbits()) : null,
      };
    },
  ),
  rabbitBundle: endpoint(
    { route: "GET /rabbits/{name}/bundle", summary: "A support bundle", input: rabbitName, reply: "application/gzip" },
    async (needs: Needs, given, { caller }) => {
      const reader = readerOf(needs, caller);
      const rabbit = requireRabbit(needs.cache, given.name);
      return archive(given.name, await bundleOfRabbit(needs, reader, rabbit, readRabbit(needs, given.name)));
    },
  ),
  jobBundle: endpoint(
    { route: "GET /jobs/{id}/bundle", summary: "A job's support bundle", input: jobName, reply: "application/gzip" },
    async (needs: Needs, { id }, { caller }) => {
      const job = jobCalled(needs, id);
      return archive(
        job.view.workflow,
        await bundleOfJob(needs, readerOf(needs, caller), job, await needs.jobReads.inspector.detailOf(job)),
      );
    },
  ),
};
