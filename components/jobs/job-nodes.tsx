import clsx from "clsx";
import type { ReplyOf } from "@/lib/server/api/endpoints";
import { plural } from "@/lib/common/words";
import type { JobCause } from "@/lib/record/jobs/stuck/causes";
import { CopyButton } from "@/components/ui/controls/copy-button";
import { Hostlist } from "@/components/ui/text/hostlist";
import { Panel, PanelBody } from "@/components/ui/panel";
import { Prose } from "@/components/ui/text/prose";

type Job = ReplyOf<"job">;

const MOST_CAUSES = 50;
const LONGEST_HOSTLIST = 200;

/**
 * The grid for a rabbit's computes, by the length of their longest name. Each number of columns divides a rabbit's 16.
 */
const COLUMNS: [fits: number, className: string][] = [
  [8, "grid-cols-4 md:grid-cols-8 xl:grid-cols-16"],
  [10, "grid-cols-4 lg:grid-cols-8 2xl:grid-cols-16"],
  [18, "grid-cols-2 md:grid-cols-4 xl:grid-cols-8"],
  [36, "md:grid-cols-2 xl:grid-cols-4"],
];

const MARKS = {
  stuck: { words: "stuck", look: "bg-bad text-panel" },
  awaited: { words: "awaited", look: "bg-held text-panel" },
  cutOff: { words: "cut off", look: "bg-warn-tint text-warn ring-1 ring-warn ring-inset" },
};
type Mark = (typeof MARKS)[keyof typeof MARKS];

function RabbitRow({ rabbit, computes, marks }: Job["nodes"][number] & { marks: Map<string, Mark> }) {
  const longest = Math.max(...computes.map(({ length }) => length));
  return (
    <li className="col-span-full grid grid-cols-subgrid items-center gap-x-3 gap-y-1">
      <span>{rabbit ? <Hostlist link of={rabbit} /> : "No rabbit"}</span>
      <ul className={clsx("grid gap-1 text-xs", COLUMNS.find(([fits]) => longest <= fits)?.[1])}>
        {computes.map((name) => {
          const mark = marks.get(name);
          return (
            <li
              key={name}
              className={clsx("grid place-content-center rounded py-1.5 text-center", mark?.look ?? "bg-well")}
            >
              {name}
              {mark && <b className="font-semibold"> {mark.words}</b>}
            </li>
          );
        })}
      </ul>
    </li>
  );
}

/** Each compute beside its rabbit. A job too large to draw has only its hostlist. */
export function JobComputes({ job, waitsOn }: { job: Job; waitsOn?: Job["waitsOn"] }) {
  const { nodes, computeNames, stuck, cutOff } = job;
  const marks = new Map<string, Mark>([
    ...cutOff.map((name) => [name, MARKS.cutOff] as const),
    ...(waitsOn ?? []).map(({ name }) => [name, stuck ? MARKS.stuck : MARKS.awaited] as const),
  ]);
  const names = <Hostlist of={computeNames} longest={LONGEST_HOSTLIST} />;
  return (
    <Panel title="Computes" subtitle={names} aside={<CopyButton label="Copy" text={() => computeNames} />}>
      {nodes.length > 0 && (
        <PanelBody>
          <ul className="grid gap-y-2 sm:grid-cols-[auto_minmax(0,1fr)]">
            {nodes.map((row) => (
              <RabbitRow key={row.rabbit} {...row} marks={marks} />
            ))}
          </ul>
        </PanelBody>
      )}
    </Panel>
  );
}

function Nodes({ kind, hostlist, count }: JobCause) {
  if (kind === null) return null;
  return (
    <div className="flex flex-wrap items-center gap-x-2 font-medium">
      <Hostlist link={kind === "rabbit"} of={hostlist} longest={LONGEST_HOSTLIST} />
      {count > 1 && (
        <span className="-my-1.5 flex items-center font-normal text-muted">
          {plural(count, kind)} <CopyButton label="Copy" text={() => hostlist} />
        </span>
      )}
    </div>
  );
}

export const Causes = ({ causes }: { causes: JobCause[] }) => (
  <Panel
    title="What it waits on"
    className="max-xl:order-first"
    subtitle={causes.length > MOST_CAUSES && `the first ${MOST_CAUSES} of ${plural(causes.length, "cause")}`}
  >
    <ul className="panel divide-y">
      {causes.slice(0, MOST_CAUSES).map((cause, at) => (
        <li key={at} className="flex flex-wrap gap-x-3 px-4 py-2">
          <Nodes {...cause} />
          <p className="min-w-0">
            <Prose text={cause.message} />
          </p>
        </li>
      ))}
    </ul>
  </Panel>
);
