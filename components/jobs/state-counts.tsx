import clsx from "clsx";
import { phaseOf } from "@/lib/model/jobs/job-words";
import { withQuery } from "@/components/live/api";
import { Link } from "@/components/ui/controls/link";

/**
 * Jobs spend most of these two states ready, and so queued or running. The other states are named for the work under
 * way.
 */
const WORDS: Record<string, string> = { Proposal: "Queued", PreRun: "Mounting or running" };

type Props = { counts: { state: string; jobs: number; stuck: number }[]; chosen: string | null };

/** How many jobs are in each Workflow state, in order from the queue to the freeing of storage. */
export function StateCounts({ counts, chosen }: Props) {
  return (
    <ol aria-label="Jobs by state" className="grid grid-cols-4 gap-1 px-4 pt-4 max-sm:hidden lg:grid-cols-7">
      {counts.map(({ state, jobs, stuck }) => {
        const key = state.toLowerCase();
        const words = WORDS[state] ?? phaseOf({ state, ready: false });
        const isChosen = chosen?.toLowerCase() === key;
        return (
          <li
            key={state}
            className={clsx(
              "rounded-md border px-2.5 py-1.5",
              jobs === 0 ? "border-dashed border-edge text-muted" : "border-transparent bg-well",
              isChosen && "ring-2 ring-accent",
            )}
          >
            <div className="text-xs text-muted">{words}</div>
            <div className="flex items-baseline justify-between gap-2">
              {jobs === 0 ? (
                <span className="text-base">0</span>
              ) : (
                <Link
                  href={withQuery("/jobs", { state: key })}
                  aria-label={`${words}: ${jobs}`}
                  aria-current={isChosen || undefined}
                  className="link grow text-base font-semibold"
                >
                  {jobs.toLocaleString("en-US")}
                </Link>
              )}
              {stuck > 0 && (
                <Link
                  href={withQuery("/jobs", { state: key, stuck: "true" })}
                  aria-label={`${words}: ${stuck} stuck`}
                  className="whole font-medium text-bad hover:underline"
                >
                  {stuck.toLocaleString("en-US")} stuck
                </Link>
              )}
            </div>
          </li>
        );
      })}
    </ol>
  );
}
