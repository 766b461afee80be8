// When a roll will end, if it keeps the pace that it has had so far.
import { isUnfinished } from "@/lib/maintenance/actions/progress";
import type { Request } from "@/lib/maintenance/actions/situation";
import { openingsFrom, parseWindow } from "@/lib/maintenance/scheduling/window";
import type { Step } from "./operation";
import { hasBegun } from "./step-progress";

/** An estimate that lies further off than this many openings of its window says nothing. */
const MOST_OPENINGS = 100;

/** Null until a rabbit has come back. `freeAt` is when a rabbit's jobs reach their limits. */
export function estimatedEndOf(
  steps: Step[],
  now: number,
  freeAt: (rabbit: string) => string | null = () => null,
): number | null {
  const back = steps.filter(({ state, report }) => state === "done" && report);
  const left = steps.filter(isUnfinished);
  const operation = left[0]?.operation;
  if (!operation || operation.paused || back.length === 0) return null;
  const each = back.reduce((sum, step) => sum + Date.parse(step.endedAt ?? "") - started(step), 0) / back.length;

  const byPace = endAtPace(left, operation.request, each, now);
  return (
    byPace && left.reduce((last, { rabbit }) => Math.max(last, Date.parse(freeAt(rabbit) ?? "") + each || 0), byPace)
  );
}

const started = (step: Step) => Date.parse(step.begunAt ?? "");

function endAtPace(left: Step[], { atOnce = 1, window }: Request, each: number, now: number): number | null {
  const out = left.filter(hasBegun);
  const lastOut = Math.max(now, ...out.map((step) => started(step) + each));
  // The site's limits may let fewer go than it asks for.
  let waves = Math.ceil((left.length - out.length) / (out.length || atOnce));
  if (waves === 0 || !window || each <= 0) return lastOut + waves * each;

  const openings = openingsFrom(parseWindow(window), lastOut);
  for (let count = 0; count < MOST_OPENINGS; count++) {
    const { from, until } = openings.next().value;
    const start = Math.max(from, lastOut);
    const fit = Math.ceil((until - start) / each);
    if (waves <= fit) return start + waves * each;
    waves -= fit;
  }
  return null;
}
