"use client";
import clsx from "clsx";
import type { ReactNode } from "react";
import { useIsLive, usePushed } from "@/components/live/hooks";
import { ActionProvider } from "@/components/maintenance/action-provider";
import { Banners } from "./banners";
import { Header } from "./header";
import { NoFleet } from "./no-fleet";
import { Viewer } from "./viewer";

export function Shell({ name, canSignOut, children }: { name: string; canSignOut: boolean; children: ReactNode }) {
  const { showable } = usePushed("overview");
  const live = useIsLive();
  return (
    <Viewer value={name}>
      <ActionProvider>
        <a href="#content" className="link sr-only focus:not-sr-only">
          Skip to the content
        </a>
        <Header name={name} canSignOut={canSignOut} />
        <main id="content" className="mx-auto max-w-[100rem] space-y-3 p-4 sm:px-6">
          <Banners />
          {showable ? <div className={clsx("space-y-3", !live && "grayscale")}>{children}</div> : <NoFleet />}
        </main>
      </ActionProvider>
    </Viewer>
  );
}
