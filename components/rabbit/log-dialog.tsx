import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import type { PodView } from "@/lib/model/rabbits/views";
import { read } from "@/components/live/api";
import { Button } from "@/components/ui/controls/button";
import { Dialog, DialogBody, DialogFooter } from "@/components/ui/controls/dialog";
import { Checkbox } from "@/components/ui/controls/labelled";
import { Failure } from "@/components/ui/notice";

const showEnd = (log: HTMLElement | null) => log?.scrollIntoView({ block: "end" });

function LogDialog({ pod, onClose }: { pod: PodView; onClose: () => void }) {
  const [container, setContainer] = useState(pod.containers[0]);
  const [previous, setPrevious] = useState(false);
  const fields = { name: pod.rabbit, pod: `${pod.namespace}/${pod.name}`, container, previous: String(previous) };
  const { data, error, refetch, dataUpdatedAt } = useQuery({
    queryKey: ["log", fields],
    queryFn: () => read("/rabbits/{name}/log", fields),
    gcTime: 0,
    retry: false,
  });
  return (
    <Dialog
      title={`Log of ${pod.name}`}
      subtitle={data?.cut ? "Its last 1 MiB. Older lines are left out." : "Its last 500 lines."}
      onClose={onClose}
    >
      <DialogBody>
        <Failure error={error} />
        {!error && (
          <pre key={dataUpdatedAt} ref={showEnd} className="text-xs whitespace-pre-wrap">
            {data ? data.log || "It is empty." : "Reading…"}
          </pre>
        )}
      </DialogBody>
      <DialogFooter>
        {pod.containers.length > 1 && (
          <select
            aria-label="Container"
            className="field"
            value={container}
            onChange={({ target }) => setContainer(target.value)}
          >
            {pod.containers.map((name) => (
              <option key={name}>{name}</option>
            ))}
          </select>
        )}
        {pod.restarts > 0 && (
          <Checkbox checked={previous} onChange={setPrevious}>
            The previous container
          </Checkbox>
        )}
        <Button onClick={() => void refetch()}>Read again</Button>
      </DialogFooter>
    </Dialog>
  );
}

export function LogButton({ pod }: { pod: PodView }) {
  const [open, setOpen] = useState(false);
  if (pod.nodeDown && !open) return null;
  return (
    <>
      <button type="button" className="link" aria-label={`Read the log of ${pod.name}`} onClick={() => setOpen(true)}>
        Log
      </button>
      {open && <LogDialog pod={pod} onClose={() => setOpen(false)} />}
    </>
  );
}
