"use client";
import { useEffect } from "react";

const TRY_EVERY = 10_000;

/**
 * The wall display is unattended, so this page reloads itself. It does so only once Warren answers: a reload that
 * failed would end on the browser's own error page, where no script runs that could try again.
 */
export default function WallError() {
  useEffect(() => {
    const reloadIfUp = () =>
      fetch("/healthz", { signal: AbortSignal.timeout(TRY_EVERY) }).then(
        ({ ok }) => ok && location.reload(),
        () => undefined,
      );
    const timer = setInterval(() => void reloadIfUp(), TRY_EVERY);
    return () => clearInterval(timer);
  }, []);
  return (
    <main className="wall grid h-dvh place-content-center bg-bad text-center text-panel">
      <h1 className="text-figure font-bold">This screen has failed</h1>
      <p className="text-xl">It starts again as soon as Warren answers.</p>
    </main>
  );
}
