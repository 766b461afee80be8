// The problems that were open in a period: which came most often, and how long they took to mend.
import { groupBy, present, unique } from "@/lib/common/collections";
import { compareNames } from "@/lib/model/hostlists/hostlist";
import type { ProblemSpan } from "@/lib/store/problem-store";
import { PROBLEM_LABELS } from "./problem-labels";

function median(sorted: number[]): number | null {
  const [low, high] = [sorted[(sorted.length - 1) >> 1], sorted[sorted.length >> 1]];
  return low === undefined || high === undefined ? null : (low + high) / 2;
}

/** One line for each problem code, the commonest first. */
export const faultsAmong = (problems: ProblemSpan[]) =>
  [...groupBy(problems, ({ code }) => code)]
    .map(([code, same]) => {
      const times = present(same.map(({ secondsToMend }) => secondsToMend)).sort((a, b) => a - b);
      return {
        code,
        label: PROBLEM_LABELS[code],
        count: same.length,
        rabbits: unique(present(same.map(({ rabbit }) => rabbit))).sort(compareNames),
        open: same.filter(({ isOpen }) => isOpen).length,
        mended: times.length,
        medianSecondsToMend: median(times),
        longestSecondsToMend: times.at(-1) ?? null,
      };
    })
    .sort((a, b) => b.count - a.count || a.label.localeCompare(b.label));
