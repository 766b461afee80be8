import type { ReactNode } from "react";
import type { ReplyOf } from "@/lib/server/api/endpoints";
import { bytes, duration, plural } from "@/lib/common/words";
import { withQuery } from "@/components/live/api";
import { Figure, Figures } from "@/components/ui/figures";
import { Hostlist, pathOfRabbits } from "@/components/ui/text/hostlist";
import { Link } from "@/components/ui/controls/link";
import { Panel } from "@/components/ui/panel";
import { Time } from "@/components/ui/text/time";

type Props = { job: ReplyOf<"job"> };

function TimeFigure({ job }: Props) {
  if (job.endedAt !== null) {
    const { ranSeconds } = job;
    return <Figure label="Ran" value={ranSeconds === 0 ? "Never" : ranSeconds && duration(ranSeconds * 1000)} />;
  }
  const { endsAt, steps } = job;
  if (endsAt)
    return (
      <Figure
        label="Time limit, before copying out"
        value={<Time at={endsAt} as="from-now" />}
        unit={<Time at={endsAt} />}
      />
    );
  const submitted = steps[0]?.since;
  return (
    <Figure label="Submitted" value={submitted ? <Time at={submitted} as="age" /> : null} unit={submitted && "ago"} />
  );
}

function amountAndUnit(size: number | null): string[] {
  if (size === null) return [];
  return size === 0 ? ["None"] : bytes(size).split(" ");
}

/** Draws nothing for a job that is known to have no rabbits and no computes. */
export function JobFigures({ job }: Props) {
  const { storageKnown, rabbits, rabbitCount, computes, fileSystems } = job;
  if (storageKnown && rabbitCount === 0 && !computes) return null;
  const size = storageKnown ? job.bytes : null;
  const [amount = null, unit] = amountAndUnit(size);
  const uses = fileSystems.length > 0 && (
    <span className="sentence">
      Uses <Link href="/storage">{fileSystems.join(", ")}</Link>
    </span>
  );
  return (
    <Figures>
      <TimeFigure job={job} />
      <Figure
        label="Rabbits"
        value={storageKnown ? rabbitCount : null}
        href={storageKnown && rabbits ? pathOfRabbits(rabbits) : undefined}
        unit={rabbits && <Hostlist link of={rabbits} longest={24} />}
      />
      <Figure label="Computes" value={storageKnown ? computes : null} />
      <Figure label="Its own storage" value={amount} unit={unit} caption={uses} />
    </Figures>
  );
}

export function JobDetails({ job: { workflow, directives, namesakes } }: Props) {
  const facts: Record<string, ReactNode> = {
    Workflow: <code className="whole text-xs leading-5">{workflow}</code>,
    Directives: directives.length > 0 && (
      <code className="block text-xs leading-5 whitespace-pre-wrap">{directives.join("\n")}</code>
    ),
    "Same id": namesakes > 0 && (
      <Link href={withQuery("/jobs", { ended: "true", id: workflow })}>
        {plural(namesakes, "other job has", "other jobs have")} ended
      </Link>
    ),
  };
  return (
    <Panel title="Details">
      <dl className="grid grid-cols-[5rem_minmax(0,1fr)] gap-y-1 px-4 pb-3">
        {Object.entries(facts).map(
          ([name, value]) =>
            value && (
              <div key={name} className="contents">
                <dt className="text-muted">{name}</dt>
                <dd>{value}</dd>
              </div>
            ),
        )}
      </dl>
    </Panel>
  );
}
