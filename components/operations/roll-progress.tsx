import { groupBy } from "@/lib/common/collections";
import { isUnfinished } from "@/lib/actions/progress";
import type { OperationView, StepView } from "@/lib/operations/views";
import { compressHostlist } from "@/lib/model/hostlists/hostlist";
import { withQuery } from "../live/api";
import { Link } from "../ui/link";
import { Time } from "../ui/time";

/** In the bar's order. */
const PARTS = {
  done: { words: "done", fill: "bg-good" },
  failed: { words: "failed", fill: "bg-bad" },
  "coming-back": { words: "coming back", fill: "bg-held" },
  checking: { words: "being checked", fill: "bg-held" },
  "at-work": { words: "at work", fill: "bg-warn" },
  "going-out": { words: "going out", fill: "bg-drain" },
  queued: { words: "waiting", fill: "bg-line" },
  cancelled: { words: "cancelled", fill: "bg-edge" },
};

const partOf = ({ state, phase }: StepView) => (phase === "ended" ? state : phase);

export function RollProgress({ operation }: { operation: OperationView }) {
  const { rabbits, estimatedEnd, paused } = operation;
  const groups = groupBy<StepView, string>(rabbits, partOf);
  const parts = Object.entries(PARTS).flatMap(([part, look]) => {
    const names = groups.get(part)?.map(({ name }) => name);
    return names ? [{ ...look, names }] : [];
  });
  return (
    <div className="space-y-1.5">
      <div aria-hidden className="flex h-2.5 gap-px overflow-hidden rounded-full">
        {parts.map(({ words, fill, names }) => (
          <div key={words} className={`min-w-1.5 ${fill}`} style={{ flexGrow: names.length }} />
        ))}
      </div>
      <div className="flex flex-wrap gap-x-4 gap-y-1">
        {parts.map(({ words, fill, names }) => (
          <Link
            key={words}
            href={withQuery("/", { q: compressHostlist(names) })}
            className="flex items-center gap-1.5 hover:underline"
          >
            <i aria-hidden className={`size-2.5 rounded-xs ${fill}`} />
            {names.length.toLocaleString("en-US")} {words}
          </Link>
        ))}
        {isUnfinished(operation) && !paused && (
          <p className="text-muted sm:ml-auto">
            {estimatedEnd ? (
              <>
                At this pace it ends <Time at={estimatedEnd} as="expected" />.
              </>
            ) : (
              "It is too early to estimate the end."
            )}
          </p>
        )}
      </div>
    </div>
  );
}
