// Stuck jobs and degraded file systems, and what they leave on a rabbit.
import { groupBy, present, unique } from "@/lib/common/collections";
import { listed } from "@/lib/common/words";
import { jobIdFor } from "@/lib/model/jobs/job-ids";
import type { Leftover } from "@/lib/model/jobs/jobs";
import { type ChecksOf, CHORE } from "@/lib/model/problems/check";

/**
 * How long to wait before posting a job that has just had an error. Flux soon ends most such jobs by itself, as it does
 * for each mistyped directive, and those are not worth a post.
 */
const WAIT_FOR_CLEAN_UP = 20_000;
/** Each kind has a watch of its own, so a new job's storage can show before its Workflow does. */
const WATCHES_APART = 5000;
/** In a stuck job's `parts`, marks that Flux no longer has the job. The text is stored, so it may not change. */
const FORGOTTEN = "forgotten by Flux";

const OWNER_LABELS = {
  workflow: "dataworkflowservices.github.io/workflow.name",
  persistent: "dataworkflowservices.github.io/persistentstorage.name",
};

export function leftoverRemedy(leftovers: Leftover[]) {
  const commands = [...groupBy(leftovers, ({ kind }) => kind)].map(([kind, same]) => {
    const names = unique(same.map(({ name }) => name)).join(",");
    return `kubectl get servers,nnfnodeblockstorages -A -l '${OWNER_LABELS[kind]} in (${names})'`;
  });
  return {
    words: "Its owner is gone, and nothing frees it by itself. To see what is left, run:",
    command: commands.join("; "),
  };
}

export const JOB_CHECKS = {
  "job-stuck": {
    about: "job",
    needs: "view",
    posted: "if urgent",
    postAfter({ raisedAt, began }, { stuckAfter }) {
      const isFreshError = Date.parse(raisedAt) - Date.parse(began ?? raisedAt) < stuckAfter;
      return isFreshError ? WAIT_FOR_CLEAN_UP : 0;
    },
    look({ user, state, phase, since, whyStuck, isInFlux, isUnread }, open) {
      const wasStuckInThisState = open?.parts.includes(state);
      // Without a report from Flux, keep what the last report showed.
      const wasForgotten = wasStuckInThisState && isInFlux === undefined && open?.parts.includes(FORGOTTEN);
      if (whyStuck === null) return wasForgotten || (isUnread && wasStuckInThisState) ? "unseen" : "absent";
      const text = `is stuck: ${phase.toLowerCase()} (${user})`;
      return { text, began: since, parts: present([state, (isInFlux === false || wasForgotten) && FORGOTTEN]) };
    },
    hurts: ({ workflow }) => [workflow],
    isUrgent: ({ awaitsController }) => !awaitsController,
    remedy({ whyStuck, awaitsController }, { parts }) {
      if (whyStuck !== null) return whyStuck;
      if (awaitsController) return "NNF's controller is back, and gets a few minutes to move it on.";
      return parts.includes(FORGOTTEN)
        ? "Only a report from Flux can show whether it knows the job. Close this if none will come."
        : "Warren has not been able to read whether it has moved since.";
    },
  },
} satisfies ChecksOf<"job">;

export const FILE_SYSTEM_CHECKS = {
  "degraded-raid": {
    about: "file system",
    needs: "view",
    posted: "always",
    look: ({ isDegraded }) => (isDegraded ? { text: "has a degraded RAID" } : "absent"),
    isUrgent: () => false,
    remedy: () => "Until the failed drive is replaced, another failure may lose this file system's data.",
  },
} satisfies ChecksOf<"file system">;

export const LEFT_BY_JOBS_CHECKS = {
  "holds-up-job": {
    ...CHORE,
    look({ rabbit, jobInsight }, open) {
      if (!jobInsight || rabbit.jobs === null) return "unseen";
      const parts = jobInsight.heldUp;
      if (open?.parts.some((id) => jobInsight.unread.has(id) && !parts.includes(id))) return "unseen";
      if (parts.length === 0) return "absent";
      return { text: `Holds up the stuck ${parts.length === 1 ? "job" : "jobs"} ${listed(parts)}`, parts };
    },
    remedy: (_facts, { parts }) =>
      `${parts.length === 1 ? "The" : "Each"} job's page has the cause, and the command that helps.`,
  },
  "leftover-storage": {
    ...CHORE,
    posted: "always",
    look({ jobInsight, isAfterGap }) {
      const parts = unique(jobInsight?.leftovers.map(({ name }) => name) ?? []);
      if (parts.length === 0) return jobInsight?.leftoversRead === "all" ? "absent" : "unseen";
      const text = `Storage is left over from ${listed(parts.map(jobIdFor), 2)}`;
      return { text, parts, isOld: jobInsight?.leftoversRead === "not yet", patience: isAfterGap ? 0 : WATCHES_APART };
    },
    remedy: ({ jobInsight }, { parts }) =>
      jobInsight?.leftovers.length
        ? leftoverRemedy(jobInsight.leftovers)
        : `Warren cannot read whether it is still there. Look for ${listed(parts)} with nnf system df.`,
  },
} satisfies ChecksOf<"rabbit">;
