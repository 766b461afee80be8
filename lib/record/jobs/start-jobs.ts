// Starts the parts of job tracking that do I/O: the reads from the API server, the recorder, and the users file.
import type { ClusterCache } from "@/lib/cluster/cache";
import type { JobPartReader } from "@/lib/cluster/kinds/job-parts";
import type { Chance, Clock } from "@/lib/common/clock";
import type { Log } from "@/lib/common/log";
import { WorkQueue } from "@/lib/common/work-queue";
import type { Database } from "@/lib/store/database";
import type { JobStore } from "@/lib/store/job-store";
import type { ProblemStore } from "@/lib/store/problem-store";
import type { JobBoard } from "./job-board";
import { JobInspector } from "./job-inspector";
import { JobRecorder } from "./ended/job-recorder";
import { UsersFile } from "./flux/users-file";

type Needs = {
  jobs: JobBoard;
  jobStore: JobStore;
  database: Database;
  cache: ClusterCache;
  problems: ProblemStore;
  clock: Clock;
  chance: Chance;
  settings: { usersFile: string | undefined; stuckAfter: number; keepJobs: number };
  log: Log;
};

const USERS_EVERY = 2000;

/** Rejects if the users file cannot be used. */
export async function startJobReads(needs: Needs, reader: JobPartReader) {
  const { jobs, clock, chance, settings, log } = needs;
  const onError = (error: unknown) => log.error({ err: error }, "jobs cannot be looked into");
  const users = settings.usersFile ? new UsersFile(settings.usersFile, (names) => jobs.setUserNames(names)) : null;
  await users?.readIfChanged();
  if (users?.fault) throw new Error(`${users.fault} Correct it, or leave out --users-file.`);

  async function rereadUsers() {
    const before = users?.fault;
    await users?.readIfChanged();
    if (users?.fault && users.fault !== before) {
      log.warn(users.fault);
      jobs.emit("changed");
    }
    return USERS_EVERY;
  }
  const queue = new WorkQueue(rereadUsers, { clock, chance, onError });
  if (users) queue.wake("users", USERS_EVERY);

  const inspector = new JobInspector({ ...needs, reader, stuckAfter: settings.stuckAfter, onError });
  const recorder = new JobRecorder({
    ...needs,
    keepJobs: settings.keepJobs,
    onError: (error) => log.error({ err: error }, "jobs cannot be recorded"),
  });
  return {
    inspector,
    users,
    stop() {
      void queue.stop();
      inspector.stop();
      recorder.stop();
      jobs.stop();
    },
  };
}

export type JobReads = Awaited<ReturnType<typeof startJobReads>>;
