// One job in words, whether or not it has ended.
import type { ReplyOf } from "@/lib/server/api/endpoints";
import { present } from "@/lib/common/collections";
import { bytes, duration } from "@/lib/common/words";
import { COST_WORDS } from "@/lib/model/jobs/costs";
import { type JobStep, timeIn } from "@/lib/model/jobs/job-steps";
import { troublesOf } from "@/lib/model/jobs/job-troubles";
import { beyond, userInWords } from "@/lib/model/jobs/job-words";
import { ago, table } from "./listing";
import { type TerminalLine, verbatim, when } from "./terminal";

type Job = ReplyOf<"job">;

const COST_TONES = { nothing: "green", nodes: "yellow", job: "red", work: "red", data: "red" } as const;

function stateLines(job: Job): TerminalLine[] {
  if (job.endedAt !== null) {
    const { endedAt, endSeen, endedAfter } = job;
    if (endSeen) return [`Ended ${when(endedAt)}.`];
    const time = endedAfter ? `between ${when(endedAfter)} and ${when(endedAt)}` : `before ${when(endedAt)}`;
    return [`Ended ${time}, while Warren was not watching.`];
  }
  const { phase, state, since, endsAt, problem, message } = job;
  const warning = beyond(problem, job.warning);
  return present<TerminalLine>([
    `${phase} (${state})${since ? ` for ${ago(since)}` : ""}.`,
    endsAt && `Its time limit ends ${when(endsAt)}, and copying out comes after that.`,
    problem && { text: problem, tone: "red" },
    warning && { text: warning, tone: "yellow" },
    message && `NNF says: ${message}`,
  ]);
}

function timeText(step: JobStep): string {
  const time = timeIn(step);
  if (time !== null) return duration(time);
  return { now: `${ago(step.since)} so far`, done: "end not seen", unseen: "not seen", skipped: "skipped", ahead: "" }[
    step.status
  ];
}

function stepLines({ steps }: Job): TerminalLine[] {
  if (!steps.some(({ since }) => since)) return [];
  const reached = steps.filter(({ status }) => status !== "ahead");
  return [
    "",
    ...table(reached, { STEP: ({ phase }) => phase, BEGAN: ({ since }) => (since ? when(since) : ""), TOOK: timeText }),
  ];
}

function troubleLines(job: Job): TerminalLine[] {
  const lines = troublesOf(job).map(({ label, text, since }): TerminalLine => [
    since ? `${when(since)}  ` : "",
    { text: `${label}. `, tone: "yellow" },
    text,
  ]);
  return lines.length > 0 ? ["", ...lines] : [];
}

export function jobLines(job: Job): TerminalLine[] {
  const { jobId, workflow, rabbits, computeNames, causes, advice, unread } = job;
  const size = job.bytes === null || !job.storageKnown ? "" : `, with ${bytes(job.bytes)}`;
  return [
    [{ text: `Job ${jobId}`, tone: "bold" }, ` of ${userInWords(job)} (${workflow})`],
    ...stateLines(job),
    rabbits ? `Rabbits: ${rabbits}${size}` : "Rabbits: none known",
    ...(computeNames ? [`Computes: ${computeNames}`] : []),
    ...causes.map((cause) => `Waits on ${cause.hostlist || "no single node"}: ${cause.message}`),
    ...unread.map((text): TerminalLine => ({ text, tone: "yellow" })),
    ...stepLines(job),
    ...troubleLines(job),
    ...advice.flatMap(({ text, command, cost }): TerminalLine[] => [
      "",
      cost ? [{ text: `${COST_WORDS[cost]}. `, tone: COST_TONES[cost] }, text] : text,
      ...(command ? command.split("\n").map((line) => verbatim(`  ${line}`)) : []),
    ]),
  ];
}
