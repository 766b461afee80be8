import { memo } from "react";
import { compressHostlist, expandHostlist } from "@/lib/model/hostlists/hostlist";
import { fluxFindDrained, remedyText } from "@/lib/model/problems/remedies";
import { usePushed } from "@/components/live/hooks";
import { Remedy } from "@/components/rabbit/remedy";

/** `hostlists` are separated by spaces, and may together name more computes than one hostlist can. */
const Advice = memo(function Advice({ hostlists }: { hostlists: string }) {
  const { policy, flux } = usePushed("overview");
  // While a reporter is live this advice is not needed, since "Needs attention" names the computes that are still
  // drained.
  if (policy.fluxMarksComputes !== "drain" || flux.state === "live") return null;
  const remedy = fluxFindDrained(
    compressHostlist(hostlists.split(" ").flatMap((hostlist) => expandHostlist(hostlist))),
  );
  return (
    <p className="text-muted">
      <Remedy text={remedyText(remedy)} command={remedy.command} />
    </p>
  );
});

/**
 * Reminds the operator that Flux may have drained computes, which it never undrains by itself. `returned` are the
 * rabbits that an operation has put back in service.
 */
export function ComputesToUndrain({ returned }: { returned: ReadonlySet<string> }) {
  const rows = usePushed("rows").filter(({ name, computeHostlist }) => returned.has(name) && computeHostlist);
  return rows.length > 0 && <Advice hostlists={rows.map(({ computeHostlist }) => computeHostlist).join(" ")} />;
}
