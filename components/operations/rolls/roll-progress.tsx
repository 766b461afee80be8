import clsx from "clsx";
import { groupBy } from "@/lib/common/collections";
import { isUnfinished } from "@/lib/maintenance/actions/progress";
import type { OperationView, StepView } from "@/lib/maintenance/operations/views";
import { compressHostlist } from "@/lib/model/hostlists/hostlist";
import { pathOfRabbits } from "@/components/ui/text/hostlist";
import { Link } from "@/components/ui/controls/link";
import { Time } from "@/components/ui/text/time";

/** The words and colours for each phase or outcome of a step, in the order in which the progress bar shows them. */
const PARTS = {
  done: { words: "done", fill: "bg-good", tint: "bg-good-tint text-good" },
  failed: { words: "failed", fill: "bg-bad", tint: "bg-bad text-panel" },
  "coming-back": { words: "coming back", fill: "bg-held", tint: "bg-held-tint text-held" },
  checking: { words: "being checked", fill: "bg-held", tint: "bg-held-tint text-held" },
  "at-work": { words: "at work", fill: "bg-warn", tint: "bg-warn-tint text-warn" },
  "going-out": { words: "going out", fill: "bg-drain", tint: "bg-drain-tint text-drain" },
  queued: { words: "waiting", fill: "bg-line", tint: "bg-well text-muted" },
  cancelled: { words: "cancelled", fill: "bg-edge", tint: "border border-dashed border-edge text-muted" },
};
type Part = (typeof PARTS)[keyof typeof PARTS] & { names: string[] };

/** Up to this many rabbits each get a cell with their name. */
const MOST_CELLS = 24;

function partOf({ state, phase }: StepView): keyof typeof PARTS {
  if (phase !== "ended") return phase;
  return state === "done" || state === "failed" ? state : "cancelled";
}

const Cells = ({ steps }: { steps: StepView[] }) => (
  <div className="flex flex-wrap gap-1 text-center text-xs">
    {steps.map((step) => {
      const { words, tint } = PARTS[partOf(step)];
      return (
        <Link
          key={step.name}
          href={pathOfRabbits(step.name)}
          className={clsx("min-w-25 rounded-md p-1.5 whitespace-nowrap hover:underline", tint)}
        >
          <b className="block font-semibold">{step.name}</b> {words}
        </Link>
      );
    })}
  </div>
);

const Shares = ({ parts }: { parts: Part[] }) => (
  <div aria-hidden className="flex h-3.5 gap-px overflow-hidden rounded-sm">
    {parts.map(({ words, fill, names }) => (
      <div key={words} className={clsx("min-w-1.5", fill)} style={{ flexGrow: names.length }} />
    ))}
  </div>
);

export function RollProgress({ operation, hasEstimate }: { operation: OperationView; hasEstimate: boolean }) {
  const { rabbits, estimatedEnd, paused } = operation;
  const groups = groupBy<StepView, string>(rabbits, partOf);
  const parts = Object.entries(PARTS).flatMap(([part, look]) => {
    const names = groups.get(part)?.map(({ name }) => name);
    return names ? [{ ...look, names }] : [];
  });
  return (
    <div className="space-y-1.5">
      {rabbits.length <= MOST_CELLS && isUnfinished(operation) ? <Cells steps={rabbits} /> : <Shares parts={parts} />}
      <div className="flex flex-wrap gap-x-4 gap-y-1">
        {parts.map(({ words, fill, names }) => (
          <Link
            key={words}
            href={pathOfRabbits(compressHostlist(names))}
            className="flex items-center gap-1.5 hover:underline"
          >
            <i aria-hidden className={clsx("size-2.5 rounded-xs", fill)} />
            {names.length.toLocaleString("en-US")} {words}
          </Link>
        ))}
        {hasEstimate && isUnfinished(operation) && !paused && estimatedEnd && (
          <p className="text-muted sm:ml-auto">
            At this pace it ends <Time at={estimatedEnd} as="expected" />
          </p>
        )}
      </div>
    </div>
  );
}
