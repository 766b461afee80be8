// What can go wrong with a command that a worker runs for a roll. In every case the rabbit goes on counting against the
// roll's limit, and Warren kills nothing.
import { present } from "@/lib/common/collections";
import { duration } from "@/lib/common/words";
import { isWithheld } from "@/lib/model/rabbits/condition";
import { CHORE, type ChecksOf } from "@/lib/model/problems/check";
import type { RabbitFacts } from "@/lib/model/problems/facts";

const OF_WORK = { ...CHORE, needs: "nothing", isOfOperation: true, isUrgent: () => true } as const;

/** How long a worker gets to begin a command. A healthy one does so within a second. */
const BEGINS_WITHIN = 60_000;

const whereOutputIs = ({ run }: RabbitFacts) => (run ? `Its output is in ${run.output} on ${run.host}.` : "");

export const WORK_CHECKS = {
  "work-not-begun": {
    ...OF_WORK,
    look: ({ awaitedCommand }) =>
      awaitedCommand ? { text: `No worker begins ${awaitedCommand} on it`, patience: BEGINS_WITHIN } : "absent",
    remedy: () =>
      "Read the log of warren worker, which may be unable to write to its --state-dir. The roll goes on by itself once it can.",
  },
  "work-in-service": {
    ...OF_WORK,
    look({ run, rabbit }, open) {
      if (!run || (isWithheld(rabbit) && !open)) return "absent";
      if (run.state !== "running") return "unseen";
      return { text: "Put back while its command still runs", parts: [run.claim] };
    },
    isUrgent: ({ rabbit }) => !isWithheld(rabbit),
    remedy: (facts) =>
      present([
        !isWithheld(facts.rabbit) && "Disable it, as Flux can send it jobs.",
        "Restore it once the command has ended, which closes this.",
        whereOutputIs(facts),
      ]).join(" "),
  },
  "work-unknown": {
    ...OF_WORK,
    holdsUpDrain: true,
    look({ run }) {
      if (!run || run.state === "running" || run.isCancelled) return "absent";
      if (run.state === "unheard") return "unseen";
      const text =
        run.state === "unknown"
          ? `${run.worker} cannot tell how its command ended`
          : `${run.worker} has gone silent with its command running`;
      return { text, parts: [run.claim] };
    },
    remedy(facts) {
      const { run, rabbit } = facts;
      const first =
        run?.state === "unknown"
          ? "Its process was killed, its folder was removed, or its host has rebooted."
          : "The command may still be running, so do not power it off. A worker that is started again there reports the end. Failing that:";
      return {
        words: `${first} ${whereOutputIs(facts)} Find out how far it got. Then choose Work done or It failed on the roll's page, or run this, or with --outcome done:`,
        command: `warren work ${run?.operation} ${rabbit.name} --outcome failed`,
      };
    },
  },
  "work-overdue": {
    ...OF_WORK,
    holdsUpDrain: true,
    look({ run, now }, open) {
      if (!run || now < run.overdueAt || run.state === "unknown") return "absent";
      if (run.state !== "running" && !open) return "unseen";
      return {
        text: `Its command has run for over ${duration(run.longest)}, on ${run.worker}`,
        parts: [run.claim],
      };
    },
    remedy(facts) {
      const words = `${whereOutputIs(facts)} Warren never kills it, so do not power the rabbit off.`;
      if (!facts.run?.group) return words;
      return {
        words: `${words} If it hangs, this ends all of its processes, in the middle of whatever they do. On that host, and as root if it uses sudo, run:`,
        command: `kill -TERM -${facts.run.group}`,
        cost: "work",
      };
    },
  },
} satisfies ChecksOf<"rabbit">;
