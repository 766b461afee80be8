import clsx from "clsx";
import { ChevronRight } from "lucide-react";
import { type ReactNode, useId, useState } from "react";
import { groupBy } from "@/lib/common/collections";
import { duration } from "@/lib/common/words";
import { deletesPods, DESCRIPTORS } from "@/lib/maintenance/actions/actions";
import { acts, type Plan, type PlanStep } from "@/lib/maintenance/planning/plan";
import { concernsFlux, isDrain, isRoll, takesFromFlux } from "@/lib/model/actions/traits";
import { expandHostlist } from "@/lib/model/hostlists/hostlist";
import { usePushed } from "@/components/live/hooks";
import { CopyButton } from "@/components/ui/controls/copy-button";
import { Hostlist } from "@/components/ui/text/hostlist";
import { RoutineFindings } from "./findings";

const Fact = ({ label, children }: { label: string; children: ReactNode }) => (
  <>
    <dt className="text-muted">{label}</dt>
    <dd className="min-w-0 space-y-1 max-sm:mb-2">{children}</dd>
  </>
);

/**
 * In a batch, a DaemonSet has a pod on every rabbit. Their names differ only in the suffix, so they are counted on one
 * line.
 */
function Pods({ pods, batch }: { pods: string[]; batch: boolean }) {
  if (pods.length === 0) return "None";
  const families = [...groupBy(pods, (pod) => (batch ? pod.replace(/-[a-z0-9]+(?=$| )/, "-…") : pod))];
  return (
    <ul>
      {families.map(([family, same]) => (
        <li key={family}>{same.length > 1 ? `${family} (${same.length} pods)` : same[0]}</li>
      ))}
    </ul>
  );
}

function evictionsOf({ evicts, evictsLater }: PlanStep): string[] {
  const delays = new Map(evictsLater.map(({ pod, afterSeconds }) => [pod, ` after ${duration(afterSeconds * 1000)}`]));
  return evicts.map((pod) => pod + (delays.get(pod) ?? ""));
}

const Steps = ({ acting }: { acting: PlanStep[] }) =>
  [...groupBy(acting, ({ changes }) => changes.join("\n"))].map(([changes, steps]) => (
    <div key={changes}>
      {steps.length < acting.length && (
        <b>
          <Hostlist of={steps} />
        </b>
      )}
      <ol className="list-inside list-decimal marker:text-muted">
        {changes.split("\n").map((change) => (
          <li key={change}>{change}</li>
        ))}
      </ol>
    </div>
  ));

function Facts({ plan: { action, rabbits, commands } }: { plan: Plan }) {
  const { nodeTaint } = usePushed("overview").policy;
  const { guidance, guidanceWithoutDrains = guidance } = DESCRIPTORS[action];
  const acting = rabbits.filter(acts);
  const batch = rabbits.length > 1;
  const concernsComputes = concernsFlux(action) || isDrain(action);
  const computes = concernsComputes ? acting.flatMap(({ computeHostlist }) => expandHostlist(computeHostlist)) : [];
  const evicts = isDrain(action) || isRoll(action);
  const podsUnknown = acting.some(({ findings }) => findings.some(({ code }) => code === "pods-unknown"));
  return (
    <div className="space-y-3 rounded-lg bg-well p-3">
      {takesFromFlux(action) && <p>{nodeTaint ? guidance : guidanceWithoutDrains}</p>}
      <RoutineFindings steps={rabbits} />
      <dl className="grid gap-x-4 sm:grid-cols-[7.5rem_1fr] sm:gap-y-2">
        <Fact label="Steps">
          <Steps acting={acting} />
        </Fact>
        {computes.length > 0 && (
          <Fact label="Computes">
            <Hostlist of={computes} />
          </Fact>
        )}
        {evicts && podsUnknown && <Fact label="Pods">Unknown: they cannot be read.</Fact>}
        {evicts && !podsUnknown && (
          <>
            <Fact label="Pods that go">
              <Pods pods={acting.flatMap(evictionsOf)} batch={batch} />
            </Fact>
            <Fact label="Pods that stay">
              <Pods pods={acting.flatMap(({ stays }) => stays)} batch={batch} />
            </Fact>
          </>
        )}
        {commands.length > 0 && (
          <Fact label="With kubectl">
            <pre className="text-xs leading-5 whitespace-pre-wrap">{commands.join("\n")}</pre>
            <div className="-ml-3">
              <CopyButton label="Copy commands" text={() => commands.join("\n")} />
            </div>
          </Fact>
        )}
      </dl>
    </div>
  );
}

/**
 * The folded part of a preview: its writes, pods and kubectl commands. `children` go beside the button that unfolds it.
 */
export function PlanDetails({ plan, children }: { plan: Plan; children?: ReactNode }) {
  // It starts unfolded for an action that deletes pods, since no other part of the preview names those pods.
  const [isOpen, setOpen] = useState(deletesPods(plan.action));
  const id = useId();
  const hasDetails = plan.rabbits.some(acts);
  return (
    <div>
      <div className="flex flex-wrap items-center gap-x-5 gap-y-1 empty:hidden">
        {children}
        {hasDetails && (
          <button
            type="button"
            aria-expanded={isOpen}
            aria-controls={id}
            className="flex min-h-6 items-center gap-1 text-muted hover:text-ink sm:ml-auto"
            onClick={() => setOpen(!isOpen)}
          >
            <ChevronRight aria-hidden className={clsx("size-3.5", isOpen && "rotate-90")} />
            Steps and commands
          </button>
        )}
      </div>
      <div id={id} className="mt-2 empty:hidden">
        {isOpen && hasDetails && <Facts plan={plan} />}
      </div>
    </div>
  );
}
