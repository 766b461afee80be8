import { Ban, LogOut } from "lucide-react";
import type { ReplyOf } from "@/lib/server/api/endpoints";
import { duration, plural } from "@/lib/common/words";
import type { Workload } from "@/lib/model/pods/taint-check";
import { Badge } from "@/components/ui/badge";
import { CopyButton } from "@/components/ui/controls/copy-button";
import { Figure, Figures } from "@/components/ui/figures";
import { Hostlist } from "@/components/ui/text/hostlist";
import { Notice } from "@/components/ui/notice";
import { Panel, PanelBody } from "@/components/ui/panel";
import { Table } from "@/components/ui/table";
import { Time } from "@/components/ui/text/time";

type TaintCheckReply = ReplyOf<"taintCheck">;

const Effect = ({ outcome, afterSeconds, pods }: Workload) =>
  outcome === "evicted" ? (
    <Badge tone="bad" Icon={LogOut}>
      Evicts {plural(pods, "pod")}
      {afterSeconds > 0 && ` after ${duration(afterSeconds * 1000)}`}
    </Badge>
  ) : (
    <Badge tone="warn" Icon={Ban}>
      Keeps new pods off
    </Badge>
  );

const Name = ({ kind, name, immutable }: Workload) => (
  <>
    <span className="text-muted">{kind}</span>{" "}
    {name.split(/(?<=\/)/).map((part) => (
      <span key={part} className="whole font-medium">
        {part}
      </span>
    ))}
    {immutable && (
      <p className="text-xs text-warn">Its template cannot be changed. Create it again with the toleration.</p>
    )}
  </>
);

function Toleration({ toleration }: Pick<TaintCheckReply, "toleration">) {
  const lines = Object.entries(toleration).map(([key, value]) => `${key}: ${JSON.stringify(value)}`);
  const yaml = `- ${lines.join("\n  ")}`;
  return (
    <Panel title="The toleration to add" aside={<CopyButton label="Copy" text={() => yaml} />}>
      <PanelBody>
        <pre className="rounded-md bg-well p-3 text-xs leading-5 whitespace-pre-wrap">{yaml}</pre>
      </PanelBody>
    </Panel>
  );
}

export function TaintResult({ check, checkedAt }: { check: TaintCheckReply; checkedAt: number }) {
  const { toleration, checked, alreadyOn, workloads, daemonSetsKnown, stale } = check;
  const evicted = workloads.reduce((sum, { outcome, pods }) => sum + (outcome === "evicted" ? pods : 0), 0);
  const isHarmless = workloads.length === 0 && daemonSetsKnown;
  return (
    <>
      <Figures>
        <Figure label="Rabbits checked" value={checked} unit={<Time at={checkedAt} as="ago" />} />
        <Figure label="Pods evicted" value={evicted} tone={evicted > 0 ? "bad" : undefined} />
        <Figure
          label="Workloads kept off"
          value={workloads.length > 0 || daemonSetsKnown ? workloads.length : null}
          tone={workloads.length > 0 ? "warn" : undefined}
        />
      </Figures>
      {alreadyOn && (
        <Notice tone="held">
          <p>
            A taint with this key and effect is on <Hostlist link of={alreadyOn} /> already. Pods that it has evicted
            there show only if they are a DaemonSet&apos;s.
          </p>
        </Notice>
      )}
      {!daemonSetsKnown && (
        <Notice tone="warn">DaemonSets or Nodes cannot be read, so a DaemonSet with no pod here is left out.</Notice>
      )}
      {isHarmless && !alreadyOn && !stale && <Notice tone="good">It evicts nothing, and keeps nothing off.</Notice>}
      {workloads.length > 0 && (
        <div className="grid items-start gap-3 lg:grid-cols-[minmax(0,1fr)_24rem]">
          <Panel title="Workloads">
            <Table
              noun="workloads"
              items={workloads}
              columns={{
                Workload: (workload) => <Name {...workload} />,
                Effect: (workload) => <Effect {...workload} />,
                Rabbits: ({ rabbits }) => <Hostlist link of={rabbits} />,
              }}
            />
          </Panel>
          <Toleration toleration={toleration} />
        </div>
      )}
    </>
  );
}
