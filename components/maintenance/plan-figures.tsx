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
      return <Figure label={FREE_BY} value="Now" caption={approval ? "Once it is approved" : "No job holds it up"} />;
    case "unknown":
      return <Figure label={FREE_BY} value={null} caption={free.why} />;
    case "in turns": {
      const caption = hasJobs && freeAt && (
        <>
          Today's jobs end by <Time at={freeAt} />
        </>
      );
      return <Figure label={FREE_BY} value="In turns" caption={caption} />;
    }
    case "by": {
      const against = dueBy ? againstDueTime(free.at, dueBy) : null;
      return (
        <Figure
          label={FREE_BY}
          value={<Time at={free.at} />}
          tone={against?.isLate ? "bad" : undefined}
          caption={<>{against?.words ?? <Time at={free.at} as="from-now" />}, by the time limits</>}
        />
      );
    }
  }
}

/** The figures of a plan that takes rabbits away from Flux: how much it takes, the jobs affected, and when they end. */
export function PlanFigures({ plan, affected }: { plan: Plan; affected: Affected }) {
  const { cluster } = usePushed("overview");
  const { impact, force } = plan;
  const { count, words } = jobCountOf(plan, affected);
  const stallsAny = force && count !== 0;
  const size = sizeOf(impact);
  // The notice for the jobs' users is written here, in the viewer's time zone. The one in the plan has the server's
  // zone, which is less likely to be theirs.
  const notice = () => userNoticeOf(plan, { cluster, now: Date.now() }) ?? "";
  return (
    // The third figure is a date, which needs more room than a count.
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
          caption={restOfImpact(plan, plan.rabbits.filter(acts).length)}
        />
        <Figure
          label={fateOfJobs(plan)}
          value={count ?? (stallsAny ? "Unknown" : null)}
          unit={words}
          tone={stallsAny ? "bad" : undefined}
          caption={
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

/** The figures of a batch whose action takes no rabbit away from Flux: how many of the selected rabbits it changes. */
export function BatchFigures({ plan: { rabbits }, selected }: { plan: Plan; selected: number }) {
  const acting = rabbits.filter(acts);
  const unready = acting.filter(({ stages }) => stages.some((stage) => isWait(stage) && stage.wait === "software"));
  return (
    <Figures>
      <Figure
        label="Changes"
        value={acting.length}
        unit={`of ${plural(selected, "rabbit")}`}
        caption={<Hostlist of={acting} />}
      />
      {unready.length > 0 && (
        <Figure label="Waits for" value={unready.length} unit="to be ready" caption={<Hostlist of={unready} />} />
      )}
    </Figures>
  );
}
