import clsx from "clsx";
import { CircleCheck, OctagonAlert, OctagonX, TriangleAlert } from "lucide-react";
import { plural } from "@/lib/common/words";
import type { Cause } from "@/lib/jobs/causes";
import type { Advice } from "@/lib/jobs/advice/advice";
import { type Cost, COST_WORDS } from "@/lib/model/jobs/costs";
import { Badge, type Look } from "../ui/badge";
import { CopyButton } from "../ui/copy-button";
import { Table } from "../ui/table";
import { Hostlist } from "../ui/hostlist";
import { Panel } from "../ui/panel";

const MOST_CAUSES = 50;
const LONGEST_HOSTLIST = 400;

function Nodes({ kind, hostlist, count }: Cause) {
  if (kind === null) return <span className="text-muted">No single node</span>;
  return (
    <div className="flex items-start gap-1">
      <div className="min-w-0">
        {kind === "rabbit" ? (
          <Hostlist link of={hostlist} longest={LONGEST_HOSTLIST} />
        ) : (
          <span className="line-clamp-4 font-medium">{hostlist}</span>
        )}
        <div className="text-xs text-muted">{plural(count, kind)}</div>
      </div>
      {count > 1 && <CopyButton label="Copy" text={() => hostlist} />}
    </div>
  );
}

export const Causes = ({ causes }: { causes: Cause[] }) => (
  <Panel title="What it waits on">
    <Table
      noun="causes"
      items={causes.slice(0, MOST_CAUSES)}
      columns={{
        Nodes: (cause) => <Nodes {...cause} />,
        Cause: ({ message }) => <span>{message}</span>,
      }}
    />
    {causes.length > MOST_CAUSES && (
      <p className="text-muted">
        These are the first {MOST_CAUSES} of {plural(causes.length, "cause")}.
      </p>
    )}
  </Panel>
);

const COST_LOOKS: Record<Cost, Look> = {
  nothing: { tone: "good", Icon: CircleCheck },
  nodes: { tone: "warn", Icon: TriangleAlert },
  job: { tone: "bad", Icon: OctagonX },
  work: { tone: "bad", Icon: OctagonX },
  data: { tone: "bad", Icon: OctagonAlert },
};

export const WhatHelps = ({ advice }: { advice: Advice[] }) => (
  <Panel title="What helps" aside={<span className="text-muted">In this order. Warren runs none of these.</span>}>
    <ol className="panel divide-y">
      {advice.map(({ text, command, cost }) => (
        <li key={text} className="space-y-1 px-3 py-2">
          {cost && <Badge {...COST_LOOKS[cost]}>{COST_WORDS[cost]}</Badge>}
          <p>{text}</p>
          {command && (
            <div className="flex items-start gap-1">
              <code
                className={clsx(
                  "min-w-0 grow rounded-md bg-well px-2 py-1.5 text-xs leading-5",
                  (cost === "job" || cost === "data") && "border border-bad",
                )}
              >
                <span className="line-clamp-6">{command}</span>
              </code>
              <CopyButton label="Copy" text={() => command} />
            </div>
          )}
        </li>
      ))}
    </ol>
  </Panel>
);
