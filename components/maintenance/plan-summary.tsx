import type { ReactNode } from "react";
import { groupBy, unique } from "@/lib/common/collections";
import { duration, listed, plural } from "@/lib/common/words";
import { putsBack } from "@/lib/maintenance/actions";
import { isDrain } from "@/lib/maintenance/situation";
import type { Plan, PlanStep } from "@/lib/maintenance/plan";
import { compressHostlist, expandHostlist } from "@/lib/rabbits/hostlist";
import { Expected } from "../ui/time";

const hostlistOf = (steps: PlanStep[]) => compressHostlist(steps.map(({ name }) => name));

const Fact = ({ label, children }: { label: string; children: ReactNode }) => (
  <>
    <dt className="text-muted">{label}</dt>
    <dd className="min-w-0 space-y-1 wrap-anywhere max-sm:mb-2">{children}</dd>
  </>
);

/** A DaemonSet's pods differ only in their last five characters, and a batch has one on every rabbit. */
function Pods({ pods, batch }: { pods: string[]; batch: boolean }) {
  if (pods.length === 0) return "None";
  const families = [...groupBy(pods, (pod) => (batch ? pod.replace(/-[a-z0-9]+(?=$| )/, "-…") : pod))];
  return (
    <ul className="font-mono text-xs leading-5">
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

function Jobs({ steps }: { steps: PlanStep[] }) {
  if (steps.some(({ jobs }) => jobs === null)) return "Unknown: they cannot be read.";
  const jobs = unique(
    steps.flatMap(
      (step) => step.jobs?.map(({ jobId, state, user }) => `${jobId} (${state}, user ${user ?? "unknown"})`) ?? [],
    ),
  );
  return jobs.length === 0 ? "None" : `${plural(jobs.length, "active job")}: ${listed(jobs, 8)}`;
}

export function PlanSummary({ plan: { action, rabbits } }: { plan: Plan }) {
  const batch = rabbits.length > 1;
  const [go, wait] = [
    rabbits.filter(({ verdict }) => verdict === "go"),
    rabbits.filter(({ verdict }) => verdict === "wait"),
  ];
  const acting = [...go, ...wait];
  const timed = wait.flatMap(({ name, expectedAt }) => (expectedAt ? [{ name, expectedAt }] : []));
  const computes = acting.flatMap(({ computeHostlist }) => expandHostlist(computeHostlist));
  const touchesFlux = !["cordon", "uncordon", "clear-pods"].includes(action);
  const podsUnknown = acting.some(({ findings }) => findings.some(({ code }) => code === "pods-unknown"));
  return (
    <dl className="grid gap-x-4 sm:grid-cols-[7.5rem_1fr] sm:gap-y-2">
      {batch && go.length > 0 && <Fact label={`Go now (${go.length})`}>{hostlistOf(go)}</Fact>}
      {batch && wait.length > 0 && <Fact label={`Wait (${wait.length})`}>{hostlistOf(wait)}</Fact>}
      {timed.length > 0 && (
        <Fact label="Expected starts">
          {timed.map(({ name, expectedAt }) => (
            <div key={name}>
              {name} <Expected time={expectedAt} />
            </div>
          ))}
        </Fact>
      )}
      <Fact label="Changes">
        {[...groupBy(acting, ({ changes }) => changes.join("\n"))].map(([changes, steps]) => (
          <div key={changes}>
            {steps.length < acting.length && <b>{hostlistOf(steps)}</b>}
            <ol className="list-inside list-decimal marker:text-muted">
              {changes.split("\n").map((change) => (
                <li key={change}>{change}</li>
              ))}
            </ol>
          </div>
        ))}
      </Fact>
      {touchesFlux && !putsBack(action) && (
        <Fact label="Jobs">
          <Jobs steps={acting} />
        </Fact>
      )}
      {touchesFlux && (
        <Fact label="Computes">
          {computes.length > 0 ? `${computes.length}: ${compressHostlist(computes)}` : "None known"}
        </Fact>
      )}
      {isDrain(action) && podsUnknown && <Fact label="Pods">Unknown: they cannot be read.</Fact>}
      {isDrain(action) && !podsUnknown && (
        <>
          <Fact label="Pods that go">
            <Pods pods={acting.flatMap(evictionsOf)} batch={batch} />
          </Fact>
          <Fact label="Pods that stay">
            <Pods pods={acting.flatMap(({ stays }) => stays)} batch={batch} />
          </Fact>
        </>
      )}
    </dl>
  );
}
