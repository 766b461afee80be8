// The problems that are about no one rabbit: of operations, jobs, file systems, NNF's versions and Warren's own sight.
import { groupBy, present } from "@/lib/common/collections";
import { listed } from "@/lib/common/words";
import type { Services } from "@/lib/engine/services";
import { fileSystemsIn } from "@/lib/jobs/file-systems";
import { compressHostlist } from "@/lib/model/hostlists/hostlist";
import { jobPath } from "@/lib/model/jobs/job-ids";
import { userText } from "@/lib/model/jobs/job-words";
import { isDegraded } from "@/lib/model/objects/job-objects";
import { versionsAmong } from "@/lib/model/rabbits/versions";
import { awaitsApproval, type Step } from "@/lib/operations/operation";
import { phaseOf } from "@/lib/operations/step-progress";
import { dueOf } from "@/lib/operations/views";
import { type Found, foundElsewhere } from "./found";

function ofOperation(services: Services, steps: Step[]): Found[] {
  if (!steps[0]) return [];
  const { operation } = steps[0];
  const { id, request, paused, client } = operation;
  const due = dueOf(services, steps);
  const late = due?.late.map(({ name }) => name) ?? [];
  const needsClient = steps.some((step) => step.waiting?.on === "client" || phaseOf(step) === "at-work");
  const about = { key: id, subject: `The ${request.action} by ${request.actor}`, path: `/operations/${id}` };
  return present([
    paused?.by === null && {
      code: "roll-stopped",
      urgent: true,
      problem: "is paused",
      remedy: present([paused.why, "Deal with that, then resume or cancel the roll."]).join(" "),
      parts: [paused.since],
    },
    client === "gone" &&
      needsClient && {
        code: "no-client",
        urgent: true,
        problem: "cannot go on, as no client is there to run the command",
        remedy: `Cancel it, or run: warren roll --resume ${id} --exec COMMAND`,
      },
    late.length > 0 && {
      code: "operation-late",
      urgent: true,
      problem: due?.state === "passed" ? "is past its due time" : "may not be done by its due time",
      remedy: `Its page says what holds ${compressHostlist(late)}.`,
      parts: [due?.state ?? ""],
    },
    awaitsApproval(operation) && {
      code: "needs-approval",
      urgent: false,
      problem: "cannot start without a second person's approval",
      remedy: "Approve it or turn it down on its page.",
    },
  ]).map((one) => foundElsewhere({ ...about, ...one }));
}

const ofJobs = ({ jobs }: Services): Found[] =>
  (jobs.entries() ?? [])
    .filter(({ view }) => view.stuck)
    .map(({ view: job, facts }) =>
      foundElsewhere({
        key: job.workflow,
        code: "job-stuck",
        urgent: true,
        subject: `Job ${job.jobId}`,
        path: jobPath(job),
        problem: `of user ${userText(job)} is stuck: ${job.phase.toLowerCase()}`,
        remedy: present([job.problem, facts.workflow.error]).join(" "),
        began: job.since,
        parts: [job.state],
      }),
    );

const ofFileSystems = ({ cache }: Services): Found[] =>
  (fileSystemsIn(cache.index) ?? []).filter(isDegraded).map(({ name }) =>
    foundElsewhere({
      key: name,
      code: "degraded-raid",
      urgent: false,
      subject: name,
      path: "/storage",
      problem: "has a degraded RAID",
      remedy: "Until the failed drive is replaced, another failure may lose this file system's data.",
    }),
  );

function ofSight({ cache, database, jobs }: Services): Found[] {
  const { ready, trouble } = cache.status();
  const about = { key: "warren", subject: "Warren", path: "/" };
  return present([
    trouble &&
      (ready || trouble.code !== "connecting") && {
        code: "stale",
        urgent: true,
        problem: "has no live view of the cluster",
        remedy: `It sees no new fault until it has. Cause: ${trouble.cause.replace(/\.$/, "")}.`,
      },
    database.fault && {
      code: "record-failing",
      urgent: true,
      problem: "cannot write its record",
      remedy: database.fault,
    },
    jobs.flux.status().state === "silent" && {
      code: "flux-silent",
      urgent: false,
      problem: "no longer hears from Flux",
      remedy: "Check that warren watch-flux is running.",
    },
  ]).map((one) => foundElsewhere({ ...about, ...one }));
}

export const problemsElsewhere = (services: Services): Found[] => [
  ...services.operations.underWayIds().flatMap((id) => ofOperation(services, services.operations.stepsOf(id))),
  ...ofJobs(services),
  ...ofFileSystems(services),
  ...ofSight(services),
];

/** It costs time in proportion to the fleet. */
export function problemsOfVersions({ cache }: Services): Found[] {
  const mixed = [...groupBy(versionsAmong(cache.rabbits()), ({ name }) => name)].filter(([, all]) => all.length > 1);
  if (mixed.length === 0) return [];
  const odd = mixed.flatMap(([, all]) => all.slice(1));
  const differs = odd.map(({ rabbits, images }) => `${images} on ${rabbits}`);
  return [
    foundElsewhere({
      key: "nnf",
      code: "versions-differ",
      urgent: false,
      subject: "NNF's versions",
      path: "/#versions",
      problem: `differ within the fleet, for ${listed(mixed.map(([name]) => name))}`,
      remedy: `The fewer are ${listed(differs, 3)}. Unless an upgrade is under way, find out what keeps those pods from being replaced.`,
      parts: mixed.flatMap(([, all]) => all.map(({ images }) => images)),
    }),
  ];
}
