import { groupBy } from "@/lib/common/collections";
import { listed } from "@/lib/common/words";
import { usePushed } from "@/components/live/hooks";
import { Notice } from "@/components/ui/notice";
import { Time } from "@/components/ui/text/time";

export const TROUBLES = {
  connecting: "The cluster has been unreachable",
  unreachable: "The cluster has been unreachable",
  incomplete: "Part of the cluster has been unreadable",
  forbidden: "Warren has had no permission to read Storages",
  "no-dws": "The cluster has served no Storages",
};

const UNREADABLE = {
  forbidden: "Warren may not list",
  "not-installed": "The cluster has no CRD for",
  failing: "The cluster keeps failing to serve",
};

const because = (cause = "") => `Cause: ${cause.replace(/\.$/, "")}.`;

function Stale({ what, since, cause }: { what: string; since: string; cause: string }) {
  return (
    <Notice tone="bad" role="alert">
      <b>
        {what} since <Time at={since} />
      </b>{" "}
      (<Time at={since} as="ago" />
      ). This is the last view, and actions are off until it is live again. {cause}
    </Notice>
  );
}

export function Banners() {
  const { demo, ready, showable, reading, trouble, unreadable, polled, recordFault, flux } = usePushed("overview");
  const lostSince = usePushed("lostSince");
  const signedOut = usePushed("signedOut");
  return (
    <>
      {lostSince && (
        <Stale
          what="This page has not heard from Warren"
          since={lostSince}
          cause={signedOut ? "Your sign-in has ended." : "It keeps trying."}
        />
      )}
      {ready && trouble && <Stale what={TROUBLES[trouble.code]} since={trouble.since} cause={because(trouble.cause)} />}
      {showable && !ready && (
        <Notice tone="held">
          Warren is still reading {listed(reading, 10)}. Until it is done, what depends on them shows as unknown, and
          actions are off. {trouble?.cause && because(trouble.cause)}
        </Notice>
      )}
      {recordFault && (
        <Notice tone="bad" role="alert">
          {recordFault} Warren changes nothing until it can be written.
        </Notice>
      )}
      {demo && (
        <p className="-mt-2 mb-2 text-xs text-muted">
          <b className="text-held">This is a demo</b> with a simulated cluster. To connect yours, start Warren with{" "}
          <code className="whitespace-nowrap">--kubeconfig FILE</code> or set <code>KUBECONFIG</code>.
        </p>
      )}
      {ready &&
        [...groupBy(unreadable, ({ why }) => why)].map(([why, kinds]) => (
          <Notice key={why} tone="warn">
            {UNREADABLE[why]}{" "}
            {listed(
              kinds.map(({ kind }) => kind),
              10,
            )}
            . What depends on them shows as unknown. {why === "failing" && because(kinds[0]?.cause)}
          </Notice>
        ))}
      {flux.state === "silent" && flux.since && (
        <Notice tone="warn">
          Flux last reported <Time at={flux.since} as="ago" />, so its jobs&apos; limits and its computes are unknown.
          Check <code>warren watch-flux</code>.
        </Notice>
      )}
      {polled.length > 0 && (
        <Notice tone="held">Warren may not watch {listed(polled, 10)}, so it polls them every few seconds.</Notice>
      )}
    </>
  );
}
