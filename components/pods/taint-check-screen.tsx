"use client";
import { useQuery } from "@tanstack/react-query";
import { parseAsString, useQueryStates } from "nuqs";
import type { ReplyOf } from "@/lib/api/endpoints";
import { duration, plural } from "@/lib/common/words";
import { taintText } from "@/lib/model/pods/taints";
import { read } from "../live/api";
import { Button } from "../ui/button";
import { CopyButton } from "../ui/copy-button";
import { Labelled } from "../ui/labelled";
import { Failure, Notice } from "../ui/notice";
import { submitTo } from "../ui/submit-to";
import { Table } from "../ui/table";
import { Heading } from "../ui/heading";
import { Panel } from "../ui/panel";

const FIELDS = { taint: parseAsString.withDefault(""), targets: parseAsString.withDefault("") };

function Result({ taint, toleration, checked, workloads, daemonSetsKnown }: ReplyOf<"taintCheck">) {
  const yaml = `- ${Object.entries(toleration)
    .map(([key, value]) => `${key}: ${JSON.stringify(value)}`)
    .join("\n  ")}`;
  return (
    <Panel
      title={`${taintText(taint)} on ${plural(checked, "rabbit")}`}
      aside={workloads.length > 0 && <CopyButton label="Copy toleration" text={() => yaml} />}
    >
      {!daemonSetsKnown && (
        <Notice tone="warn">DaemonSets cannot be read, so those with no pod running here are missing.</Notice>
      )}
      <Table
        noun="workloads that it would evict or keep off"
        items={workloads}
        columns={{
          Workload: ({ kind, name }) => (
            <>
              <span className="text-muted">{kind}</span> <span className="font-medium">{name}</span>
            </>
          ),
          Effect: ({ outcome, afterSeconds, pods }) =>
            outcome === "evicted" ? (
              <span className="text-bad">
                Evicts {plural(pods, "pod")}
                {afterSeconds > 0 && ` after ${duration(afterSeconds * 1000)}`}
              </span>
            ) : (
              "Keeps new pods off"
            ),
          Rabbits: ({ rabbits }) => <span>{rabbits}</span>,
          "Toleration to add": ({ immutable }) => (
            <>
              <pre className="text-xs whitespace-pre-wrap">{yaml}</pre>
              {immutable && (
                <p className="text-warn">
                  A Job&apos;s template cannot be changed. Create the Job again with this toleration.
                </p>
              )}
            </>
          ),
        }}
      />
    </Panel>
  );
}

export function TaintCheckScreen() {
  const [{ taint, targets }, setUrl] = useQueryStates(FIELDS);
  const { data, error } = useQuery({
    queryKey: ["fetched", "fleet", "/taint-check", taint, targets],
    queryFn: () => read("/taint-check", { taint, targets }),
    enabled: Boolean(taint),
  });
  return (
    <>
      <Heading title="Taint check">
        See what a taint would evict or keep off before anyone sets it. This changes nothing.
      </Heading>
      <form onSubmit={submitTo(setUrl)} className="flex flex-wrap items-end gap-3">
        <Labelled label="Taint" className="grow basis-80">
          <input
            key={taint}
            name="taint"
            required
            defaultValue={taint}
            spellCheck={false}
            className="field font-mono"
            placeholder="key=value:NoExecute"
          />
        </Labelled>
        <Labelled label="Rabbits" className="grow basis-56">
          <input
            key={targets}
            name="targets"
            defaultValue={targets}
            spellCheck={false}
            className="field font-mono"
            placeholder="Empty for all"
          />
        </Labelled>
        <Button type="submit" look="primary">
          Check
        </Button>
      </form>
      {error ? <Failure error={error} /> : data && <Result {...data} />}
    </>
  );
}
