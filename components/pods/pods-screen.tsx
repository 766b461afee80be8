"use client";
import { unique } from "@/lib/common/collections";
import { plural } from "@/lib/common/words";
import { compressHostlist } from "@/lib/model/hostlists/hostlist";
import type { PodView } from "@/lib/model/rabbits/views";
import { useRead, usePushed } from "../live/hooks";
import { useOpenAction } from "../maintenance/open-action";
import { useRefusals } from "../maintenance/use-refusals";
import { Button } from "../ui/button";
import { Failure } from "../ui/notice";
import { Table } from "../ui/table";
import { Heading } from "../ui/heading";
import { Hostlist } from "../ui/hostlist";
import { Empty } from "../ui/panel";
import { PodName, PodState } from "./pod-cells";

const MOST_SHOWN = 500;

export function PodsScreen() {
  const { data, error } = useRead("fleet", "/pods");
  const known = new Set(usePushed("rows").map(({ name }) => name));
  const clearable = data?.pods?.filter((pod) => pod.clearable) ?? [];
  const down = unique(clearable.map(({ rabbit }) => rabbit));
  const refusal = useRefusals(compressHostlist(down))("clear-pods");
  const openAction = useOpenAction();
  const clear = (targets: string, label: string) => (
    <Button disabled={refusal !== null} onClick={() => openAction({ action: "clear-pods", targets })}>
      {label}
    </Button>
  );
  const isFirstOnItsNode = (pod: PodView) => clearable.find(({ rabbit }) => rabbit === pod.rabbit) === pod;

  return (
    <>
      <div className="flex flex-wrap items-start justify-between gap-3">
        <Heading title="Terminating pods">
          A rabbit that is powered off without a drain leaves its pods here. They do no harm. Warren can clear an
          overdue pod if its node is not Ready or is gone. A pod with a finalizer stays until the finalizer is removed,
          which Warren never does. {refusal}
        </Heading>
        {down.length > 1 && clear(compressHostlist(down), `Clear pods on ${plural(down.length, "node")}`)}
      </div>
      <Failure error={error} />
      {data ? (
        <Table
          noun="Terminating pods"
          items={data.pods?.slice(0, MOST_SHOWN) ?? null}
          columns={{
            Node: ({ rabbit }) => (known.has(rabbit) ? <Hostlist link of={[rabbit]} /> : rabbit),
            Pod: (pod) => <PodName pod={pod} />,
            State: (pod) => <PodState pod={pod} />,
            Action: (pod) => isFirstOnItsNode(pod) && clear(pod.rabbit, `Clear pods on ${pod.rabbit}`),
          }}
        />
      ) : (
        <Empty>Loading…</Empty>
      )}
      {data?.pods && data.pods.length > MOST_SHOWN && (
        <p className="text-muted">
          These are the first {MOST_SHOWN} of {data.pods.length}.
        </p>
      )}
    </>
  );
}
