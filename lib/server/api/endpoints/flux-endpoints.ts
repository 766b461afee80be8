import * as z from "zod";
import type { ClusterCache } from "@/lib/cluster/cache";
import type { Clock } from "@/lib/common/clock";
import { TO_REPORT_FLUX } from "@/lib/maintenance/permissions/required";
import { present } from "@/lib/common/collections";
import { Refusal } from "@/lib/common/refusal";
import type { Permissions } from "@/lib/maintenance/permissions/permissions";
import { fluxReport } from "@/lib/record/jobs/flux/flux-report";
import type { ObjectIndex } from "@/lib/model/objects/object-index";
import { rabbitsNamed } from "@/lib/model/objects/rabbits-named";
import { refuseOddTimes } from "@/lib/maintenance/planning/ask";
import { outlookOf } from "@/lib/maintenance/planning/deadlines";
import type { JobBoard } from "@/lib/record/jobs/job-board";
import { endpoint } from "@/lib/server/api/endpoint";
import { hostlist, optional, stale, time } from "@/lib/server/api/fields";
import { requireReady } from "@/lib/server/api/require-ready";
import { outlookSchema } from "@/lib/maintenance/planning/plan-schemas";
import { fluxStatusSchema } from "@/lib/record/jobs/flux/flux-status-schemas";

type Needs = { cache: ClusterCache; jobs: JobBoard; permissions: Permissions; clock: Clock };

export const namesOrAll = (index: ObjectIndex, given: string | undefined) =>
  given === undefined ? index.names() : [...rabbitsNamed(index, given)];

export const FLUX_ENDPOINTS = {
  free: endpoint(
    {
      route: "GET /free",
      summary: "When some rabbits are free of their jobs, and the latest start for a due time",
      input: z.object({ rabbit: optional(hostlist), dueBy: optional(time) }),
      reply: outlookSchema.extend({ stale }),
    },
    ({ cache, jobs, clock }: Needs, { rabbit, dueBy }) => {
      requireReady(cache);
      refuseOddTimes({ dueBy }, clock.now());
      const rabbits = present(namesOrAll(cache.index, rabbit).map((name) => cache.rabbit(name)));
      return { stale: !cache.live, ...outlookOf(jobs.siteInsight, rabbits, { dueBy }, clock.now()) };
    },
  ),
  reportFlux: endpoint(
    {
      route: "POST /flux",
      summary: "Report Flux's jobs and nodes, as warren watch-flux does",
      input: fluxReport,
      reply: fluxStatusSchema,
    },
    async ({ cache, jobs, permissions }: Needs, report, { caller }) => {
      const lack = caller.subject && (await permissions.recent(caller).lacks([TO_REPORT_FLUX]));
      if (lack) throw new Refusal(403, "forbidden", lack);
      requireReady(cache);
      jobs.flux.take(report);
      return jobs.flux.status();
    },
  ),
};
