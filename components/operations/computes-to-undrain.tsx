import { memo } from "react";
import { compressHostlist, expandHostlist } from "@/lib/model/hostlists/hostlist";
import { fluxAfterReturn } from "@/lib/model/problems/remedies";
import { usePushed } from "../live/hooks";
import { Remedy } from "../rabbit/remedy";

/** `hostlists` are separated by spaces, and may together name more computes than one hostlist can. */
const Advice = memo(function Advice({ hostlists }: { hostlists: string }) {
  const { policy } = usePushed("overview");
  if (policy.fluxMarksComputes !== "drain") return null;
  const computes = hostlists.split(" ").flatMap((hostlist) => expandHostlist(hostlist));
  return (
    <p className="wrap-anywhere text-muted">
      <Remedy text={fluxAfterReturn(compressHostlist(computes))} />
    </p>
  );
});

/** `returned` are rabbits that an operation has given back to Flux. */
export function ComputesToUndrain({ returned }: { returned: ReadonlySet<string> }) {
  const rows = usePushed("rows").filter(({ name, computeHostlist }) => returned.has(name) && computeHostlist);
  return rows.length > 0 && <Advice hostlists={rows.map(({ computeHostlist }) => computeHostlist).join(" ")} />;
}
