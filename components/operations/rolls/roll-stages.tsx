import clsx from "clsx";
import type { StepView } from "@/lib/maintenance/operations/views";

const STAGES = { "going-out": "Out", "at-work": "Work", checking: "Check", "coming-back": "Back" };

/** One rabbit's phase in a roll. Hidden from screen readers, since the sentence beside it says the same. */
export function RollStages({ phase }: { phase: StepView["phase"] }) {
  const current = Object.keys(STAGES).indexOf(phase);
  return (
    <div aria-hidden className="flex gap-0.5 text-xs">
      {Object.values(STAGES).map((label, at) => (
        <span
          key={label}
          className={clsx(
            "w-13 py-0.5 text-center first:rounded-l-full last:rounded-r-full",
            at < current && "bg-good-tint text-good",
            at === current && "bg-held font-semibold text-panel",
            at > current && "bg-well text-muted",
          )}
        >
          {label}
        </span>
      ))}
    </div>
  );
}
