import type { ReactNode } from "react";
import { groupBy, unique } from "@/lib/common/collections";
import { bytes, duration, listed, plural } from "@/lib/common/words";
import { putsBack } from "@/lib/actions/actions";
import { isDrain } from "@/lib/actions/situation";
import type { Plan, PlanStep } from "@/lib/planning/plan";
import { expandHostlist } from "@/lib/model/hostlists/hostlist";
import { userText } from "@/lib/model/jobs/job-words";
import { Hostlist } from "../ui/hostlist";
import { Time } from "../ui/time";
import { hasTerms, TermsInWords } from "./terms-in-words";

const Fact = ({ label, children }: { label: string; children: ReactNode }) => (
  <>
    <dt className="text-muted">{label}</dt>
    <dd className="min-w-0 space-y-1 max-sm:mb-2">{children}</dd>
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
      (step) =>
        step.jobs?.map(
          (job) => `${job.jobId} (${job.state === "PreRun" ? "running" : job.state}, user ${userText(job)})`,
        ) ?? [],
    ),
  );
  return jobs.length === 0 ? "None" : `${plural(jobs.length, "active job")}: ${listed(jobs, 8)}`;
}

function Impact({ capacity, computes }: Plan["impact"]) {
  if (capacity === 0 && computes === 0) return "Nothing that is in service now.";
  const storage = capacity === null ? "An unknown amount" : bytes(capacity);
  return `${storage} of storage, which serves ${plural(computes, "compute")}.`;
}

export function PlanSummary({ plan }: { plan: Plan }) {
  const { action, rabbits, impact } = plan;
  const batch = rabbits.length > 1;
  const [go, wait] = [
    rabbits.filter(({ verdict }) => verdict === "go"),
    rabbits.filter(({ verdict }) => verdict === "wait"),
  ];
  const acting = [...go, ...wait];
  const starts = [...groupBy(wait, ({ expectedAt }) => expectedAt)].flatMap(([time, steps]) =>
    time ? { time, steps } : [],
  );
  const computes = acting.flatMap(({ computeHostlist }) => expandHostlist(computeHostlist).map((name) => ({ name })));
  const touchesFlux = !["cordon", "uncordon", "clear-pods", "set-reason"].includes(action);
  const evicts = isDrain(action) || action === "roll";
  const podsUnknown = acting.some(({ findings }) => findings.some(({ code }) => code === "pods-unknown"));
  return (
    <dl className="grid gap-x-4 sm:grid-cols-[7.5rem_1fr] sm:gap-y-2">
      {hasTerms(plan) && (
        <Fact label="Plan">
          <p>
            <TermsInWords terms={plan} />
          </p>
        </Fact>
      )}
      {batch && go.length > 0 && (
        <Fact label={`Go now (${go.length})`}>
          <Hostlist of={go} />
        </Fact>
      )}
      {batch && wait.length > 0 && (
        <Fact label={`Wait (${wait.length})`}>
          <Hostlist of={wait} />
        </Fact>
      )}
      {starts.length > 0 && (
        <Fact label="Expected starts">
          {starts.map(({ time, steps }) => (
            <div key={time}>
              <Hostlist of={steps} /> at <Time at={time} as="expected" />
            </div>
          ))}
        </Fact>
      )}
      {touchesFlux && !putsBack(action) && (
        <Fact label="Jobs">
          <Jobs steps={acting} />
        </Fact>
      )}
      {touchesFlux && !putsBack(action) && (
        <Fact label="Takes away">
          <Impact {...impact} />
          {action === "roll" && batch && impact.computes > 0 && " That is over the whole roll, not at once."}
        </Fact>
      )}
      {touchesFlux && (
        <Fact label="Computes">
          {computes.length > 0 ? <Hostlist of={computes} /> : "None known"}
          {plan.computesToDrain > 0 && <p>Warren drains {plan.computesToDrain.toLocaleString("en-US")} in Flux.</p>}
        </Fact>
      )}
      <Fact label="Changes">
        {[...groupBy(acting, ({ changes }) => changes.join("\n"))].map(([changes, steps]) => (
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
        ))}
      </Fact>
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
    </dl>
  );
}
