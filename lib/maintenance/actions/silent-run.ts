// A person may report the work's end in place of a worker that does not answer, and only over this warning.
import type { RunState } from "@/lib/model/problems/facts";

export const MAY_BE_RUNNING = "may-be-running";

export const mayBeRunning = (state: RunState | null) => state === "unheard" || state === "silent";

export const mayBeRunningWarning = (rabbits: string) =>
  `The command for ${rabbits} may still be running, and the rabbit could be put back or powered off in the middle of it. Its worker reports the end once it is started again.`;
