// The persistent file systems, as pages and scripts see them.
import { compareNames, compressHostlist } from "@/lib/model/hostlists/hostlist";
import { jobsOf } from "@/lib/model/jobs/jobs";
import { type FileSystemObject, isDegraded } from "@/lib/model/objects/job-objects";
import type { ObjectIndex } from "@/lib/model/objects/object-index";
import { nameIn } from "@/lib/model/objects/objects";
import { type DependencyNeeds, troublesAmong } from "./stuck/dependencies";
import type { JobBoard } from "./job-board";
import { bytesIn, rabbitsIn } from "./job-facts";

/** Null when they cannot be read. Those in trouble come first. */
export function fileSystemsIn({ readable, tables }: ObjectIndex): FileSystemObject[] | null {
  if (!readable.has("persistentstorageinstances")) return null;
  const inTrouble = (one: FileSystemObject) => Number(isDegraded(one) || one.error !== undefined);
  return tables.persistentstorageinstances
    .all()
    .sort((a, b) => inTrouble(b) - inTrouble(a) || compareNames(a.key, b.key));
}

export function toFileSystemView(needs: DependencyNeeds & { jobs: JobBoard }, fileSystem: FileSystemObject) {
  const { cache, jobs } = needs;
  const { readable, tables } = cache.index;
  const { key, name, fsType, user = null, state = "Creating", error = null, mgsFor } = fileSystem;
  const servers = readable.has("servers") ? tables.servers.tagged(`persistent/${key}`) : null;
  return {
    name,
    fsType,
    user,
    userName: jobs.userName(user),
    bytes: servers && bytesIn(servers),
    rabbits: servers && compressHostlist(rabbitsIn(servers)),
    jobs: jobsOf(cache.index, fileSystem).map((workflow) => {
      const { jobId = nameIn(workflow), user = null } = tables.workflows.get(workflow) ?? {};
      return { workflow: nameIn(workflow), jobId, user, userName: jobs.entry(workflow)?.view.userName ?? null };
    }),
    mgsFor: mgsFor.map(nameIn),
    state,
    degraded: isDegraded(fileSystem),
    message: error,
    warning: troublesAmong(needs, rabbitsIn(servers ?? [])).join(" ") || null,
  };
}
