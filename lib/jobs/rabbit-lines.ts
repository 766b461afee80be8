// What stuck jobs and leftover storage put under "Needs attention" for each rabbit: at most one line for each.
import { DWS } from "@/lib/cluster/raw";
import { groupBy, present, unique } from "@/lib/common/collections";
import { listed } from "@/lib/common/words";
import type { Attention } from "@/lib/model/problems/attention-item";
import type { Leftover } from "./leftovers";

export type Blame = { rabbit: string; jobId: string };

function holdsUp(blames: Blame[]): Attention {
  const ids = unique(blames.map(({ jobId }) => jobId));
  return {
    code: "holds-up-job",
    urgent: false,
    problem: `Holds up the stuck ${ids.length === 1 ? "job" : "jobs"} ${listed(ids)}`,
    parts: ids,
    remedy: `${ids.length === 1 ? "The" : "Each"} job's page has the cause, and the command that helps.`,
  };
}

export function leftoverAttention(leftovers: Leftover[]): Attention {
  const names = unique(leftovers.map(({ name }) => name));
  const commands = [...groupBy(leftovers, ({ kind }) => kind)].map(([kind, same]) => {
    const label = `${DWS}/${kind === "workflow" ? "workflow" : "persistentstorage"}.name`;
    const values = unique(same.map(({ name }) => name)).join(",");
    return `kubectl get servers,nnfnodeblockstorages -A -l '${label} in (${values})'`;
  });
  return {
    code: "leftover-storage",
    urgent: false,
    problem: `Storage is left over from ${listed(names)}, which no longer ${names.length === 1 ? "exists" : "exist"}`,
    parts: names,
    remedy: `Nothing frees it by itself. To see what is left, run: ${commands.join("; ")}`,
  };
}

export function linesByRabbit(blames: Blame[], leftovers: Leftover[]): Map<string, Attention[]> {
  const [blamed, littered] = [groupBy(blames, ({ rabbit }) => rabbit), groupBy(leftovers, ({ rabbit }) => rabbit)];
  return new Map(
    unique([...blamed.keys(), ...littered.keys()]).map((rabbit) => {
      const [jobs, left] = [blamed.get(rabbit), littered.get(rabbit)];
      return [rabbit, present([jobs && holdsUp(jobs), left && leftoverAttention(left)])];
    }),
  );
}
