"use client";
// The wall: the fleet's figures, map and list, for a large screen that nobody operates.
import clsx from "clsx";
import { useSearchParams } from "next/navigation";
import { useEffect } from "react";
import { FleetFigures } from "@/components/fleet/fleet-figures";
import { useFleetList } from "@/components/fleet/list/use-fleet-list";
import { useIsLive, usePushed } from "@/components/live/hooks";
import { LiveProvider } from "@/components/live/live-provider";
import { TROUBLES } from "@/components/shell/banners";
import { Liveness } from "@/components/shell/liveness";
import { NoFleet } from "@/components/shell/no-fleet";
import { useMinute } from "@/components/ui/text/clock";
import { Time } from "@/components/ui/text/time";
import { keptToken, signInAgain } from "./lasting-sign-in";
import { WallList } from "./wall-list";
import { WallMap } from "./wall-map";

function StaleBand() {
  const { trouble, ready } = usePushed("overview");
  const lostSince = usePushed("lostSince");
  const signedOut = usePushed("signedOut");
  const since = lostSince ?? trouble?.since;
  const connectionTrouble = lostSince ? "Warren has not been heard from" : trouble && TROUBLES[trouble.code];
  const cause = signedOut ? "This screen has been signed out" : connectionTrouble;
  if (!since || (!ready && !lostSince)) return null;
  return (
    <div
      role="alert"
      className="absolute inset-x-0 top-1/2 z-10 -translate-y-1/2 bg-bad px-6 py-5 text-center text-panel"
    >
      <p className="text-[4rem] leading-none font-bold">
        Stale for <Time at={since} as="age" />
      </p>
      <p className="mt-2 text-xl">
        {cause} since <Time at={since} />.
      </p>
    </div>
  );
}

function WallScreen() {
  const rows = usePushed("rows");
  const { cluster, showable, demo, flux } = usePushed("overview");
  const entries = useFleetList(rows);
  const live = useIsLive();
  const now = useMinute();
  const group = useSearchParams().get("group");
  // Moves the token out of the address bar, where passers-by could read it.
  useEffect(() => void keptToken(), []);
  // The wall ignores clicks, since a stray one could lead to another page, and nobody is there to bring it back.
  return (
    <main
      className={clsx(
        "wall pointer-events-none relative flex h-dvh flex-col gap-2 overflow-hidden p-3",
        !live && "ring-[0.5rem] ring-bad ring-inset",
      )}
    >
      <header className="flex flex-wrap items-center gap-x-4 px-1 text-base">
        <b className="text-xl">{cluster}</b>
        {demo && <span className="text-muted">Simulated</span>}
        {flux.state === "silent" && <span className="text-warn">Flux has stopped reporting</span>}
        <span className="ml-auto">
          <Liveness />
        </span>
        {/* A clock that has stopped is the only sign that the browser has hung. */}
        <Time at={now} />
      </header>
      <StaleBand />
      {showable ? (
        <div className={clsx("flex min-h-0 grow flex-col gap-2", !live && "opacity-60 grayscale")}>
          <div>
            <FleetFigures rows={rows} />
          </div>
          <div className="grid min-h-0 grow gap-2 portrait:grid-rows-2 landscape:grid-cols-[3fr_4fr] landscape:grid-rows-1">
            <WallMap rows={rows} group={group} />
            <WallList entries={entries} />
          </div>
        </div>
      ) : (
        <NoFleet />
      )}
    </main>
  );
}

export const Wall = ({ snapshot }: { snapshot: string }) => (
  <LiveProvider snapshot={snapshot} onDenied={() => void signInAgain()}>
    <WallScreen />
  </LiveProvider>
);
