// Part of check 3. Once Warren calls a rabbit safe to power off, someone may cut its power at any time. So a roll that
// has that rabbit in its queue must ask a person before it starts its command there.
import type { Feed } from "@/lib/server/live/feed";
import type { OperationStore } from "@/lib/maintenance/operations/operation-store";

export function checkRabbitsInLine(feed: Feed, operations: OperationStore, fail: (words: string) => void) {
  /** Steps that were queued for a command while their rabbit was called safe, and whose rabbit is still drained. */
  const calledSafe = new Set<number>();
  feed.on("row", ({ name, powerOff, drained }) => {
    for (const { id, begunAt, operation } of operations.activeOn(name)) {
      const willRunCommand = !begunAt && (operation.request.run ?? operation.client);
      if (powerOff && willRunCommand) calledSafe.add(id);
      if (!drained) calledSafe.delete(id);
    }
  });
  operations.on("step", ({ id, rabbit, workStarted, accepted }, before) => {
    const wasAsked = accepted.some(({ code }) => code === "taken-meanwhile");
    const hasJustStarted = workStarted && !before?.workStarted;
    if (hasJustStarted && calledSafe.has(id) && !wasAsked)
      fail(`A command begins unasked on ${rabbit}, which was called safe to power off.`);
  });
}
