// A plan in words.
import { groupBy, present } from "@/lib/common/collections";
import { listed, plural } from "@/lib/common/words";
import { findingsOfBatch, type StepFindings } from "@/lib/planning/batch-findings";
import { type Finding, isWarning } from "@/lib/actions/findings";
import type { Plan, PlanStep } from "@/lib/planning/plan";
import { compressHostlist } from "@/lib/model/hostlists/hostlist";
import type { Line } from "./terminal";

/** Each distinct thing once, with the hostlist of the rabbits that have it. */
export function byHostlist<Item extends { name: string }>(items: Item[], keyOf: (item: Item) => string) {
  return [...groupBy(items, keyOf).values()].flatMap((same) =>
    same.slice(0, 1).map((item) => ({ ...item, rabbits: compressHostlist(same.map(({ name }) => name)) })),
  );
}

const weightOf = (finding: Finding) => (finding.level === "blocker" ? 2 : Number(isWarning(finding)));

/** The gravest come last, next to the prompt. */
export function findingLines(steps: StepFindings[]): Line[] {
  return byHostlist(findingsOfBatch(steps), ({ code, message }) => code + message)
    .sort((a, b) => weightOf(a) - weightOf(b))
    .map((finding): Line => {
      const { code, level, rabbits, message } = finding;
      if (weightOf(finding) === 0) return `${rabbits}: ${message}`;
      const label = level === "blocker" ? "Blocked" : "Warning";
      return [{ text: `${label} (${code})`, tone: level === "blocker" ? "red" : "yellow" }, ` ${rabbits}: ${message}`];
    });
}

function effectLines({ computesToDrain, run }: Plan, steps: PlanStep[]): Line[] {
  const jobs = new Set(steps.flatMap((step) => step.jobs?.map(({ jobId }) => jobId) ?? []));
  const pods = steps.flatMap(({ evicts }) => evicts);
  return present([
    jobs.size > 0 && `${plural(jobs.size, "job")} on these rabbits: ${listed([...jobs], 8)}.`,
    pods.length > 0 && `It evicts ${plural(pods.length, "pod")}: ${listed(pods)}.`,
    computesToDrain > 0 &&
      `It drains ${plural(computesToDrain, "compute")} in Flux, each as late as is safe. To leave them in, add --no-drain-computes.`,
    run && steps.length > 0 && `A worker runs the command ${run} for each rabbit that is ready.`,
  ]);
}

export const actingIn = ({ rabbits }: Plan) => rabbits.filter(({ verdict }) => verdict === "go" || verdict === "wait");

/** A roll's rabbits differ only in a step or two, so its steps stand once, each with the rabbits that it is for. */
function changeLines({ action }: Plan, acting: PlanStep[]): Line[] {
  const groups = byHostlist(acting, ({ changes }) => changes.join());
  const block = (rabbits: string, changes: string[]): Line[] => [
    { text: `${action} ${rabbits}:`, tone: "bold" },
    ...changes.map((change, at) => `  ${at + 1}. ${change}`),
  ];
  if (action !== "roll" || groups.length < 2) return groups.flatMap(({ rabbits, changes }) => block(rabbits, changes));
  const all: string[] = [];
  for (const { changes } of groups) {
    for (const [at, change] of changes.entries())
      if (!all.includes(change)) all.splice(all.indexOf(changes[at - 1] ?? "") + 1, 0, change);
  }
  const namesOf = (steps: PlanStep[]) => compressHostlist(steps.map(({ name }) => name));
  const noted = all.map((change) => {
    const some = acting.filter(({ changes }) => changes.includes(change));
    return some.length === acting.length ? change : `${change} (only ${namesOf(some)})`;
  });
  return block(namesOf(acting), noted);
}

export function previewLines(plan: Plan): Line[] {
  const acting = actingIn(plan);
  return [...changeLines(plan, acting), ...effectLines(plan, acting), ...findingLines(plan.rabbits)];
}
