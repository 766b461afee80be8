// A job's way through its Workflow's states: a box for each phase (a `JobStep`), and a bar that shows them to scale.
import clsx from "clsx";
import { Check, CircleHelp, LoaderCircle, Minus, OctagonAlert, Play } from "lucide-react";
import { duration } from "@/lib/common/words";
import { isRun, type JobStep, stretchesOf, timeIn } from "@/lib/model/jobs/job-steps";
import { useClock } from "@/components/ui/text/clock";
import { Panel, PanelBody } from "@/components/ui/panel";
import { Time } from "@/components/ui/text/time";

const LOOKS = {
  waits: { past: "bg-well text-ink", now: "bg-muted text-panel", bar: "bg-edge" },
  works: { past: "bg-held-tint text-held", now: "bg-held text-panel", bar: "bg-held" },
  runs: { past: "bg-good-tint text-good", now: "bg-good text-panel", bar: "bg-good" },
  fails: { past: "bg-bad-tint text-bad", now: "bg-bad text-panel", bar: "bg-bad" },
};
const HATCHED = "bg-[repeating-linear-gradient(135deg,var(--color-edge)_0_1px,transparent_1px_5px)]";

function lookOf(step: JobStep) {
  if (step.trouble) return LOOKS.fails;
  if (isRun(step)) return LOOKS.runs;
  return step.state === "Proposal" ? LOOKS.waits : LOOKS.works;
}

const ICONS = { done: Check, now: LoaderCircle, unseen: CircleHelp, skipped: Minus, ahead: null };

function StepIcon({ step }: { step: JobStep }) {
  const isRunning = step.status === "now" && isRun(step);
  const usualIcon = isRunning ? Play : ICONS[step.status];
  const Icon = step.trouble ? OctagonAlert : usualIcon;
  return Icon && <Icon aria-hidden className="size-3.5 shrink-0" />;
}

function TimeIn({ step }: { step: JobStep }) {
  const { status, since } = step;
  const time = timeIn(step);
  if (status === "ahead") return <span className="sr-only">To come</span>;
  if (status === "skipped") return "Skipped";
  if (status === "unseen") return "Not seen";
  if (status === "done" && time === null) return "End not seen";
  return (
    <span>
      <b className="text-base font-semibold">
        {time === null ? since && <Time at={since} as="age" /> : duration(time)}
      </b>
      {status === "now" && " so far"}
    </span>
  );
}

function Step({ step }: { step: JobStep }) {
  const { phase, state, status, since, trouble } = step;
  return (
    <li
      aria-current={status === "now" ? "step" : undefined}
      title={`The Workflow's state ${state}`}
      className={clsx(
        "flex flex-col gap-0.5 rounded-md border px-2 py-1.5 text-xs",
        since
          ? ["border-transparent", lookOf(step)[status === "now" ? "now" : "past"]]
          : "border-dashed border-edge text-muted",
      )}
    >
      <span className="flex items-center gap-1 font-medium">
        <StepIcon step={step} />
        {phase}
        {trouble && <span className="sr-only">, with trouble</span>}
      </span>{" "}
      <span className={clsx("flex items-center", status !== "ahead" && "min-h-6")}>
        <TimeIn step={step} />
      </span>{" "}
      {since && <Time at={since} />}
    </li>
  );
}

/** The phases as one bar, to scale. Time in which Warren does not know the job's state is hatched. */
function Scale({ steps, endedAt }: Props) {
  const latest = Math.max(...steps.map(({ since }) => (since ? Date.parse(since) : 0)));
  const now = useClock(
    () => (endedAt ? Date.parse(endedAt) : Math.floor(Date.now() / 1000) * 1000),
    () => (endedAt ? Date.parse(endedAt) : latest),
  );
  return (
    <div aria-hidden className="mt-2 flex h-3 gap-0.5 overflow-hidden rounded-sm">
      {stretchesOf(steps, now).map(({ step, lasts }, at) => (
        <span
          key={at}
          title={`${step?.phase ?? "Not seen"}: ${duration(lasts)}`}
          className={clsx("min-w-1 basis-0", step ? lookOf(step).bar : HATCHED)}
          style={{ flexGrow: Math.max(1, Math.round(lasts / 1000)) }}
        />
      ))}
    </div>
  );
}

type Props = { steps: JobStep[]; endedAt: string | null };

export function JobWay({ steps, endedAt }: Props) {
  const hasGap = steps.some((step) => step.status === "unseen" || (step.status === "done" && timeIn(step) === null));
  return (
    <Panel title="Time in each state" subtitle={hasGap && "Warren did not see all of it"}>
      <PanelBody>
        <ol className="grid grid-cols-2 gap-1 sm:grid-cols-4 xl:grid-cols-8">
          {steps.map((step) => (
            <Step key={step.phase} step={step} />
          ))}
        </ol>
        <Scale steps={steps} endedAt={endedAt} />
      </PanelBody>
    </Panel>
  );
}
