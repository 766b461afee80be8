// When a roll will end, if it keeps the pace that it has had so far.
import { isUnfinished } from "@/lib/maintenance/actions/progress";
import type { Request } from "@/lib/maintenance/actions/situation";
import { openingsFrom, parseWindow } from "@/lib/maintenance/scheduling/window";
import type { Step } from "./operation";
import { hasBegun } from "./step-progress";

/** A roll that would need more openings of its window than this gets no estimate. */
const MOST_OPENINGS = 100;

/**
 * Null while the roll is paused, and until a first rabbit has come back. `freeAt` says when a rabbit's jobs reach their
 * time limits: the roll cannot end sooner than one rabbit's time after that.
 */
export function estimatedEndOf(
  steps: Step[],
  now: number,
  freeAt: (rabbit: string) => string | null = () => null,
): number | null {
  const back = steps.filter(({ state, report }) => state === "done" && report);
  const left = steps.filter(isUnfinished);
  const operation = left[0]?.operation;
  if (!operation || operation.paused || back.length === 0) return null;
  const perRabbit = back.reduce((sum, step) => sum + Date.parse(step.endedAt ?? "") - started(step), 0) / back.length;

  const byPace = endAtPace(left, operation.request, perRabbit, now);
  // A rabbit with no known end of its jobs gives NaN, and so 0.
  const endAfterJobs = ({ rabbit }: Step) => Date.parse(freeAt(rabbit) ?? "") + perRabbit || 0;
  return byPace && left.reduce((last, step) => Math.max(last, endAfterJobs(step)), byPace);
}

const started = (step: Step) => Date.parse(step.begunAt ?? "");

function endAtPace(left: Step[], { atOnce = 1, window }: Request, perRabbit: number, now: number): number | null {
  const out = left.filter(hasBegun);
  const lastOut = Math.max(now, ...out.map((step) => started(step) + perRabbit));
  // A wave is as many rabbits as are out now, since the site's limits may let fewer go than `atOnce` asks for.
  let waves = Math.ceil((left.length - out.length) / (out.length || atOnce));
  if (waves === 0 || !window || perRabbit <= 0) return lastOut + waves * perRabbit;

  const openings = openingsFrom(parseWindow(window), lastOut);
  for (let count = 0; count < MOST_OPENINGS; count++) {
    const { from, until } = openings.next().value;
    const start = Math.max(from, lastOut);
    const fit = Math.ceil((until - start) / perRabbit);
    if (waves <= fit) return start + waves * perRabbit;
    waves -= fit;
  }
  return null;
}
