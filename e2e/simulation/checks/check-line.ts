// Whoever is told that a rabbit is safe to power off may act on it at any time, so no command may begin there unasked.
import type { Feed } from "@/lib/server/live/feed";
import type { OperationStore } from "@/lib/maintenance/operations/operation-store";

export function checkRabbitsInLine(feed: Feed, operations: OperationStore, fail: (words: string) => void) {
  /** The steps that stood in line for a command while their rabbit was called safe. It has stayed drained since. */
  const calledSafe = new Set<number>();
  feed.on("row", ({ name, powerOff, drained }) => {
    for (const { id, begunAt, operation } of operations.activeOn(name)) {
      if (powerOff && !begunAt && (operation.request.run ?? operation.client)) calledSafe.add(id);
      if (!drained) calledSafe.delete(id);
    }
  });
  operations.on("step", ({ id, rabbit, workStarted, accepted }, before) => {
    const wasAsked = accepted.some(({ code }) => code === "taken-meanwhile");
    if (workStarted && !before?.workStarted && calledSafe.has(id) && !wasAsked)
      fail(`A command begins unasked on ${rabbit}, which was called safe to power off.`);
  });
}
