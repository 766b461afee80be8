import { groupBy } from "@/lib/common/collections";
import { listed } from "@/lib/common/words";
import { usePushed } from "../live/hooks";
import { Notice } from "../ui/notice";
import { Ago, Clock } from "../ui/time";

function Stale({ what, since, cause }: { what: string; since: string; cause: string }) {
  return (
    <Notice tone="bad" role="alert">
      <b>
        {what} since <Clock time={since} />
      </b>{" "}
      (<Ago time={since} />
      ). This is the last view, and actions are off until it is live again. {cause}
    </Notice>
  );
}

export function Banners() {
  const { demo, ready, trouble, unreadable, polled, recordFault } = usePushed("overview");
  const lostSince = usePushed("lostSince");
  const stale = trouble?.code === "unreachable" ? "The cluster has been unreachable" : "Storages have been unreadable";
  return (
    <>
      {lostSince && (
        <Stale
          what="This page has not heard from Warren"
          since={trouble?.since ?? lostSince}
          cause="It keeps trying."
        />
      )}
      {!lostSince && ready && trouble && (
        <Stale what={stale} since={trouble.since} cause={`Cause: ${trouble.cause}.`} />
      )}
      {recordFault && (
        <Notice tone="bad" role="alert">
          {recordFault} Warren changes nothing until it can be written.
        </Notice>
      )}
      {demo && (
        <Notice tone="held">
          <b>This is a demo</b> with a simulated cluster. To connect yours, start Warren with{" "}
          <code>--kubeconfig FILE</code> or set <code>KUBECONFIG</code>.
        </Notice>
      )}
      {ready &&
        [...groupBy(unreadable, ({ why }) => why)].map(([why, kinds]) => (
          <Notice key={why} tone="warn">
            {why === "forbidden" ? "Warren may not list" : "The cluster has no CRD for"}{" "}
            {listed(
              kinds.map(({ kind }) => kind),
              10,
            )}
            . What depends on them shows as unknown.
          </Notice>
        ))}
      {polled.length > 0 && (
        <Notice tone="held">Warren may not watch {listed(polled, 10)}, so it polls them every few seconds.</Notice>
      )}
    </>
  );
}
