"use client";
import { QueryClient, QueryClientProvider } from "@tanstack/react-query";
import { type ReactNode, useEffect, useState } from "react";
import { Refused } from "./api";
import { LiveCache, type Pushed } from "./live-cache";
import { CHECK_EVERY } from "./own-stream";
import { followWhileVisible } from "./shared-stream";

type Props = {
  /**
   * The first rows and overview, as JSON text. React passes a string to the browser many times faster than the objects.
   */
  snapshot: string;
  /** What to do when the sign-in has ended, in place of going to the sign-in page. */
  onDenied?: () => void;
  children: ReactNode;
};

function start(snapshot: string, onDenied: Props["onDenied"]) {
  // By default React Query holds requests back while the browser says that it is offline. A browser can say so at a
  // site with no internet, and a change that was held back would be sent later, when nobody expects it.
  const always = { networkMode: "always" } as const;
  const retry = (failures: number, error: Error) => failures < 2 && !(error instanceof Refused);
  const client = new QueryClient({ defaultOptions: { queries: { ...always, retry }, mutations: always } });
  client.setQueryDefaults(["pushed"], { gcTime: Infinity, structuralSharing: false });
  client.setQueryDefaults(["fetched"], { gcTime: 0 });
  const { rows, overview } = JSON.parse(snapshot) as Pushed;
  return { client, cache: new LiveCache(client, { rows, overview, lostSince: null, signedOut: false }, onDenied) };
}

/** Provides the React Query client, and keeps its cache current from the server's event stream. */
export function LiveProvider({ snapshot, onDenied, children }: Props) {
  const [{ client, cache }] = useState(() => start(snapshot, onDenied));
  useEffect(() => {
    const stop = followWhileVisible(cache);
    const timer = setInterval(() => cache.checkSilence(), CHECK_EVERY);
    return () => {
      stop();
      clearInterval(timer);
    };
  }, [cache]);
  return <QueryClientProvider client={client}>{children}</QueryClientProvider>;
}
