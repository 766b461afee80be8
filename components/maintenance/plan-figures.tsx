import { isWait } from "@/lib/maintenance/actions/situation";
import { plural } from "@/lib/common/words";
import type { Affected } from "@/lib/maintenance/planning/affected";
import { acts, type Plan } from "@/lib/maintenance/planning/plan";
import { againstDueTime, fateOfJobs, jobCountOf, restOfImpact, sizeOf } from "@/lib/maintenance/planning/plan-words";
import { userNoticeOf } from "@/lib/maintenance/planning/user-notice";
import { usePushed } from "@/components/live/hooks";
import { CopyButton } from "@/components/ui/controls/copy-button";
import { Figure, Figures } from "@/components/ui/figures";
import { Hostlist } from "@/components/ui/text/hostlist";
import { Time } from "@/components/ui/text/time";

const FREE_BY = "Free by";

function FreeFigure({ plan: { free, freeAt, dueBy, approval }, hasJobs }: { plan: Plan; hasJobs: boolean }) {
  switch (free.is) {
    case "now":
      return <Figure label={FREE_BY} value="Now" note={approval ? "Once it is approved" : "No job holds it up"} />;
    case "unknown":
      return <Figure label={FREE_BY} value={null} note={free.why} />;
    case "in turns": {
      const note = hasJobs && freeAt && (
        <>
          Today's jobs end by <Time at={freeAt} />
        </>
      );
      return <Figure label={FREE_BY} value="In turns" note={note} />;
    }
    case "by": {
      const against = dueBy ? againstDueTime(free.at, dueBy) : null;
      return (
        <Figure
          label={FREE_BY}
          value={<Time at={free.at} />}
          tone={against?.isLate ? "bad" : undefined}
          note={<>{against?.words ?? <Time at={free.at} as="from-now" />}, by the time limits</>}
        />
      );
    }
  }
}

export function PlanFigures({ plan, affected }: { plan: Plan; affected: Affected }) {
  const { cluster } = usePushed("overview");
  const { impact, force } = plan;
  const { count, words } = jobCountOf(plan, affected);
  const stallsAny = force && count !== 0;
  const size = sizeOf(impact);
  // The plan's own notice has the server's zone, and the viewer's is more likely to be the users'.
  const notice = () => userNoticeOf(plan, { cluster, now: Date.now() }) ?? "";
  return (
    // A date needs more room than a count.
    <div className="md:*:has-[>:nth-child(3)]:grid-cols-[1fr_1fr_1.2fr]">
      <Figures>
        <Figure
          label="Takes away"
          value={impact.rabbits}
          unit={
            <>
              {impact.rabbits === 1 ? "rabbit" : "rabbits"}
              {size && (
                <>
                  , <span className="whole">{size}</span>
                </>
              )}
            </>
          }
          note={restOfImpact(plan, plan.rabbits.filter(acts).length)}
        />
        <Figure
          label={fateOfJobs(plan)}
          value={count ?? (stallsAny ? "Unknown" : null)}
          unit={words}
          tone={stallsAny ? "bad" : undefined}
          note={
            <div className="-my-2 -ml-3 *:text-accent max-sm:*:whitespace-normal">
              <CopyButton label="Copy a notice" text={notice} />
            </div>
          }
        />
        {!force && <FreeFigure plan={plan} hasJobs={Boolean(count)} />}
      </Figures>
    </div>
  );
}

/** For a batch that takes nothing from Flux. Few of the rabbits that were selected may have anything to change. */
export function BatchFigures({ plan: { rabbits }, selected }: { plan: Plan; selected: number }) {
  const acting = rabbits.filter(acts);
  const unready = acting.filter(({ stages }) => stages.some((stage) => isWait(stage) && stage.wait === "software"));
  return (
    <Figures>
      <Figure
        label="Changes"
        value={acting.length}
        unit={`of ${plural(selected, "rabbit")}`}
        note={<Hostlist of={acting} />}
      />
      {unready.length > 0 && (
        <Figure label="Waits for" value={unready.length} unit="to be ready" note={<Hostlist of={unready} />} />
      )}
    </Figures>
  );
}
