// The lines of "Needs attention" that are about no one rabbit, in the same words for the pages, the client and peers.
import { present } from "@/lib/common/collections";
import { listed, plural } from "@/lib/common/words";
import type { Services } from "@/lib/engine/services";
import { fileSystemsIn } from "@/lib/jobs/file-systems";
import { inOrder } from "@/lib/jobs/job-list";
import { awaitsApproval } from "@/lib/operations/operation";
import { phaseOf } from "@/lib/operations/step-progress";
import { dueOf } from "@/lib/operations/views";
import { jobPath } from "@/lib/model/jobs/job-ids";
import { isDegraded } from "@/lib/model/objects/job-objects";
import { userText } from "@/lib/model/jobs/job-words";
import type { Trouble } from "./messages";

const MOST_JOBS_NAMED = 3;

function operationTroubles(services: Services): Trouble[] {
  const { operations } = services;
  const underWay = operations.underWayIds().map((id) => operations.stepsOf(id));
  return [
    {
      found: underWay.filter(([first]) => first?.operation.paused?.by === null),
      noun: "roll",
      urgent: true,
      problem: "stopped at a failure",
      remedy: "Deal with the rabbit that failed, then resume or cancel the roll.",
    },
    {
      found: underWay.filter(
        (steps) =>
          steps[0]?.operation.client === "gone" &&
          steps.some((step) => step.waiting?.on === "client" || phaseOf(step) === "at-work"),
      ),
      noun: "roll",
      urgent: true,
      problem: "cannot go on, as no client is there to run the command",
      remedy: "Take it up with warren roll --resume ID --exec COMMAND, or cancel it.",
    },
    {
      found: underWay.filter((steps) => dueOf(services, steps)?.late.length),
      noun: "operation",
      urgent: true,
      problem: "may not be done by the due time",
      remedy: "Operations names the rabbits and the jobs that hold them.",
    },
    {
      found: underWay.filter(([first]) => first && awaitsApproval(first.operation)),
      noun: "request",
      urgent: false,
      problem: "cannot start without a second person's approval",
      remedy: "Approve or turn down each under Operations.",
    },
  ].flatMap(({ found, noun, ...words }) =>
    found.length > 0 ? { subject: plural(found.length, noun), path: "/operations", since: null, ...words } : [],
  );
}

function stuckJobs({ jobs }: Services): Trouble[] {
  const stuck = inOrder(jobs.entries()?.filter(({ view }) => view.stuck) ?? []).map(({ view }) => view);
  if (stuck.length <= MOST_JOBS_NAMED) {
    return stuck.map((job) => ({
      subject: `Job ${job.jobId}`,
      path: jobPath(job),
      urgent: true,
      problem: `of user ${userText(job)} is stuck: ${job.phase.toLowerCase()}`,
      since: job.since,
      remedy: job.problem ?? "",
    }));
  }
  return [
    {
      subject: plural(stuck.length, "job"),
      path: "/jobs?stuck=true",
      urgent: true,
      problem: "are stuck, the oldest",
      since: stuck[0]?.since ?? null,
      remedy: "Each job's page names what holds it.",
    },
  ];
}

function degradedFileSystems({ cache }: Services): Trouble | false {
  const names = (fileSystemsIn(cache.index) ?? []).filter(isDegraded).map(({ name }) => name);
  return (
    names.length > 0 && {
      subject: listed(names),
      path: "/storage",
      urgent: false,
      problem: `${names.length === 1 ? "has" : "have"} a degraded RAID`,
      since: null,
      remedy: "Until the failed drive is replaced, another failure may lose data.",
    }
  );
}

export const troublesOf = (services: Services): Trouble[] =>
  present([...operationTroubles(services), ...stuckJobs(services), degradedFileSystems(services)]);
