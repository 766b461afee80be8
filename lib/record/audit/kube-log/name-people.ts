import { setTimeout as sleep } from "node:timers/promises";
import type { Log } from "@/lib/common/log";
import { FileFollower } from "./follow-file";
import { KubeLog, type KubeLogNeeds } from "./kube-log";

/**
 * Follows the API server's audit log in `file`, to add the person to each entry of an outside change. Returns a
 * function that stops following. Rejects if the first read of the file fails.
 */
export async function namePeople(file: string, needs: KubeLogNeeds & { log: Log }): Promise<() => void> {
  const { entries } = await needs.record.page({ source: "outside" }, 1000);
  const kubeLog = new KubeLog(needs, entries.reverse());
  const follower = new FileFollower(file, (line) => kubeLog.read(line));
  await follower.readNewLines();

  let stopped = false;
  async function follow() {
    while (!stopped) {
      try {
        await follower.readNewLines();
        kubeLog.nameEntries();
      } catch (error) {
        needs.log.warn({ err: error }, "the API server's audit log cannot be followed");
        await sleep(10_000, null, { ref: false });
      }
      await sleep(500, null, { ref: false });
    }
    await follower.close();
  }
  void follow();
  return () => (stopped = true);
}
