// Renders a plan for the terminal.
import { groupBy, present } from "@/lib/common/collections";
import { listed, plural } from "@/lib/common/words";
import { findingsOfBatch, type StepFindings } from "@/lib/maintenance/planning/batch-findings";
import { type Finding, isWarning } from "@/lib/maintenance/actions/guards/findings";
import type { Plan, PlanStep } from "@/lib/maintenance/planning/plan";
import { isRoll, takesFromFlux } from "@/lib/model/actions/traits";
import { compressHostlist } from "@/lib/model/hostlists/hostlist";
import { verbOf } from "@/lib/model/actions/names";
import { userInWords } from "@/lib/model/jobs/job-words";
import { affectedBy } from "@/lib/maintenance/planning/affected";
import {
  againstDueTime,
  fateOfJobs,
  jobCountOf,
  mayStallAJob,
  restOfImpact,
  sizeOf,
} from "@/lib/maintenance/planning/plan-words";
import { type TerminalLine, type Text, when } from "./terminal";

const LABEL_WIDTH = 16;

/**
 * Groups items by `keyOf`. Gives the first item of each group, with `rabbits` set to a hostlist of the group's names.
 */
export function byHostlist<Item extends { name: string }>(items: Item[], keyOf: (item: Item) => string) {
  return [...groupBy(items, keyOf).values()].flatMap((same) =>
    same.slice(0, 1).map((item) => ({ ...item, rabbits: compressHostlist(same.map(({ name }) => name)) })),
  );
}

function severityOf(finding: Finding): number {
  if (finding.level === "blocker") return 2;
  return isWarning(finding) ? 1 : 0;
}

/** The most severe findings come last, next to the prompt. */
export function findingLines(steps: StepFindings[]): TerminalLine[] {
  return byHostlist(findingsOfBatch(steps), ({ code, message }) => code + message)
    .sort((a, b) => severityOf(a) - severityOf(b))
    .map((finding): TerminalLine => {
      const { code, level, rabbits, message } = finding;
      if (severityOf(finding) === 0) return `${rabbits}: ${message}`;
      const label = level === "blocker" ? "Blocked" : "Warning";
      return [{ text: `${label} (${code})`, tone: level === "blocker" ? "red" : "yellow" }, ` ${rabbits}: ${message}`];
    });
}

function freeLine({ free, dueBy }: Plan): Text {
  if (free.is === "unknown") return `unknown. ${free.why}`;
  if (free.is !== "by") return free.is;
  const against = dueBy ? againstDueTime(free.at, dueBy) : null;
  const text = present([when(free.at), against?.words.toLowerCase()]).join(", ");
  return { text, tone: against?.isLate ? "red" : undefined };
}

/** The plan's key figures, one to a line: what it takes away, the jobs that it affects, and its times. */
function figureLines(plan: Plan, acting: PlanStep[]): TerminalLine[] {
  const { impact, computesToDrain, notBefore, dueBy, window, startBy, run } = plan;
  const affected = affectedBy(plan);
  const { count, words } = jobCountOf(plan, affected);
  const isTaken = takesFromFlux(plan.action);
  const named = listed(affected.jobs?.map((job) => `${job.jobId} (${userInWords(job)})`) ?? []);
  const theirs = count === null ? `unknown: ${words}` : `${count} ${words}${named && `: ${named}`}`;
  const taken = present([plural(impact.rabbits, "rabbit"), sizeOf(impact)]).join(", ");
  const figures: [string, Text | false | null | undefined][] = [
    ["Takes away", isTaken && `${taken}. ${restOfImpact(plan, acting.length)}`],
    [fateOfJobs(plan), isTaken && { text: theirs, tone: plan.force && count !== 0 ? "red" : undefined }],
    ["Free by", isTaken && !plan.force && freeLine(plan)],
    ["Starts", notBefore && when(notBefore)],
    ["Latest start", startBy !== notBefore && startBy && when(startBy)],
    ["Due", dueBy && when(dueBy)],
    ["Only during", window],
    ["The work", run && `a worker runs the command ${run}`],
    ["In Flux", computesToDrain > 0 && `drains ${plural(computesToDrain, "compute")}, unless --no-drain-computes`],
  ];
  return figures.flatMap(([label, value]) => (value ? [[`  ${label.padEnd(LABEL_WIDTH)}`, value]] : []));
}

/** The rabbits that the plan would change, at once or after a wait. */
export const actingIn = ({ rabbits }: Plan) => rabbits.filter(({ verdict }) => verdict === "go" || verdict === "wait");

/**
 * Lists the changes for each group of rabbits that have the same ones. A roll's groups differ in only a change or two,
 * so they share one list, in which a change that is not for all names its rabbits.
 */
function changeLines({ action }: Plan, acting: PlanStep[]): TerminalLine[] {
  const groups = byHostlist(acting, ({ changes }) => changes.join());
  const block = (rabbits: string, changes: string[]): TerminalLine[] => [
    { text: `Steps for ${rabbits}:`, tone: "bold" },
    ...changes.map((change, at) => `  ${at + 1}. ${change}`),
  ];
  if (!isRoll(action) || groups.length < 2) return groups.flatMap(({ rabbits, changes }) => block(rabbits, changes));
  // Merge the groups' lists in order: a change that is new goes after the one that precedes it in its own group.
  const all: string[] = [];
  for (const { changes } of groups) {
    for (const [at, change] of changes.entries())
      if (!all.includes(change)) all.splice(all.indexOf(changes[at - 1] ?? "") + 1, 0, change);
  }
  const namesOf = (steps: PlanStep[]) => compressHostlist(steps.map(({ name }) => name));
  const labelled = all.map((change) => {
    const some = acting.filter(({ changes }) => changes.includes(change));
    return some.length === acting.length ? change : `${change} (only ${namesOf(some)})`;
  });
  return block(namesOf(acting), labelled);
}

/**
 * The preview of a plan. For an action that takes rabbits from Flux, the key figures say enough, so the list of changes
 * and the routine findings are left out unless `isWhole`. Warnings and blockers are always shown.
 */
export function previewLines(plan: Plan, { isWhole = false } = {}): TerminalLine[] {
  const acting = actingIn(plan);
  if (acting.length === 0) return findingLines(plan.rabbits);
  const isShort = !isWhole && takesFromFlux(plan.action);
  const pods = acting.flatMap(({ evicts }) => evicts);
  const steps = plan.rabbits.map(({ name, findings }) => ({
    name,
    findings: findings.filter((finding) => !isShort || !finding.routine || mayStallAJob(plan, finding)),
  }));
  const details = present<TerminalLine>([
    ...changeLines(plan, acting),
    pods.length > 0 && `It evicts ${plural(pods.length, "pod")}: ${listed(pods)}.`,
  ]);
  return [
    { text: `${verbOf(plan.action)} ${compressHostlist(acting.map(({ name }) => name))}`, tone: "bold" },
    ...figureLines(plan, acting),
    ...(isShort ? [{ text: "  --dry-run shows every step and note.", tone: "dim" } as const] : details),
    ...findingLines(steps),
  ];
}
