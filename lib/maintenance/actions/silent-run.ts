// When a worker has gone silent, a person may report the end of a roll's work in its place. The worker's command may
// still be running, so that person must first acknowledge the warning that is defined here.
import type { RunState } from "@/lib/model/problems/facts";

export const MAY_BE_RUNNING = "may-be-running";

export const mayBeRunning = (state: RunState | null) => state === "unheard" || state === "silent";

export const mayBeRunningWarning = (rabbits: string) =>
  `The command for ${rabbits} may still be running, and the rabbit could be put back or powered off in the middle of it. Its worker reports the end once it is started again.`;
