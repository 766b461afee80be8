import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { undrainComputes } from "@/app/actions";
import { groupBy } from "@/lib/common/collections";
import { plural } from "@/lib/common/words";
import { reasonsText } from "@/lib/model/flux/flux-view";
import { compressHostlist } from "@/lib/model/hostlists/hostlist";
import { read, replyOf } from "@/components/live/api";
import { usePushed } from "@/components/live/hooks";
import { useRefusals } from "@/components/maintenance/use-refusals";
import { Button } from "@/components/ui/controls/button";
import { Dialog, DialogBody, DialogFooter } from "@/components/ui/controls/dialog";
import { Failure, Notice } from "@/components/ui/notice";

/** `rabbits` is a hostlist. `early` is for the computes that Warren keeps drained while their rabbit is out. */
type Props = { rabbits: string; early?: boolean };

const hostlistOf = (computes: { name: string }[]) => compressHostlist(computes.map(({ name }) => name));

function UndrainDialog({ rabbits, early = false, onClose }: Props & { onClose: () => void }) {
  // Never refetched automatically, since the list must not change while the user reads it.
  const { data, error, refetch } = useQuery({
    queryKey: ["plan", "computes", rabbits],
    queryFn: () => read("/computes", { rabbit: rabbits }),
    staleTime: Infinity,
    gcTime: 0,
  });
  const drained = data?.computes.filter(({ scheduler }) => scheduler === "drained") ?? [];
  const chosen = drained.filter((compute) => (early ? compute.keptOut : compute.toUndrain));
  const undrain = useMutation({
    mutationFn: () => replyOf(undrainComputes({ computes: hostlistOf(chosen), early })),
    onSuccess: onClose,
    onError: () => void refetch(),
  });
  const lines = (computes: typeof drained) =>
    [...groupBy(computes, reasonsText)].map(([reasons, same]) => (
      <p key={reasons}>
        <b className="font-medium">{hostlistOf(same)}</b> <span className="text-muted">{reasons}</span>
      </p>
    ));
  const others = drained.filter((compute) => !chosen.includes(compute));
  return (
    <Dialog title="Undrain computes" subtitle="Flux can place jobs on them at once." onClose={onClose}>
      <DialogBody>
        <Failure error={undrain.error ?? error} />
        {early && chosen.length > 0 && (
          <Notice tone="warn">
            Their rabbit is not back yet, so a job with only a container that lands on them stalls.
          </Notice>
        )}
        {chosen.length > 0 && <div>{lines(chosen)}</div>}
        {data && chosen.length === 0 && (
          <p>None can be undrained at the moment.{early && " An operation may still be at work on the rabbit."}</p>
        )}
        {others.length > 0 && (
          <div>
            <h3 className="font-semibold">These stay drained</h3>
            {lines(others)}
          </div>
        )}
      </DialogBody>
      <DialogFooter>
        <Button onClick={onClose}>Cancel</Button>
        <Button
          look={early ? "danger" : "primary"}
          disabled={chosen.length === 0 || undrain.isPending}
          onClick={() => undrain.mutate()}
        >
          Undrain {plural(chosen.length, "compute")}
        </Button>
      </DialogFooter>
    </Dialog>
  );
}

export function UndrainComputes(props: Props) {
  const [isOpen, setOpen] = useState(false);
  const refusal = useRefusals(props.rabbits)("enable");
  if (!usePushed("overview").managesComputes) return null;
  return (
    <>
      <Button disabled={refusal !== null} title={refusal ?? undefined} onClick={() => setOpen(true)}>
        {props.early ? "Undrain them early…" : "Undrain computes…"}
      </Button>
      {isOpen && <UndrainDialog {...props} onClose={() => setOpen(false)} />}
    </>
  );
}
