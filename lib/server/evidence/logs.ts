import type { Caller } from "@/lib/maintenance/permissions/caller";
import { toReadLog } from "@/lib/maintenance/permissions/required";
import type { Inquiry } from "@/lib/maintenance/permissions/permissions";
import type { Api } from "@/lib/cluster/connection/api";
import { READ_DEADLINE } from "@/lib/cluster/cluster";
import { failedWith } from "@/lib/cluster/errors";
import { withoutEscapeCodes } from "@/lib/common/escape-codes";
import { Refusal } from "@/lib/common/refusal";
import { listed } from "@/lib/common/words";
import type { PodObject } from "@/lib/model/objects/objects";
import type { Rabbit } from "@/lib/model/rabbits/rabbit";
import { withPatience } from "./patience";
import { whyUnread } from "./unread";

export const USUAL_LINES = 500;
export const MOST_LINES = 5000;
const MOST_BYTES = 1024 * 1024;

export type Reader = { api: Api; caller: Caller; inquiry: Inquiry };
export type WantedLog = { container?: string; previous?: boolean; lines?: number };

/** By its name, with or without its namespace, or by the start of that. With none, the node manager. */
export function podOn({ name, pods }: Rabbit, wanted: string | undefined): PodObject {
  if (!pods) throw new Refusal(503, "pods-unknown", "Pods cannot be read.");
  const exact = pods.filter((pod) => pod.key === wanted || pod.name === wanted);
  const near = pods.filter((pod) => (wanted ? pod.name.startsWith(wanted) : pod.role === "node-manager"));
  const [pod, ...others] =
    exact.length > 0 ? exact : near.length > 1 ? near.filter(({ graceEnds }) => !graceEnds) : near;
  if (pod && others.length === 0) return pod;
  const has =
    pods.length > 0
      ? ` It has ${listed(
          pods.map((one) => one.name),
          20,
        )}.`
      : "";
  if (pod) throw new Refusal(400, "ambiguous-pod", `Several pods on ${name} fit. Name one.${has}`);
  throw new Refusal(404, "unknown-pod", `${name} has no pod called ${wanted ?? "nnf-node-manager"}.${has}`);
}

/** The kubelet's own `limitBytes` counts from the first line, and so would lose the newest. */
async function endOf(body: AsyncIterable<Buffer>): Promise<{ log: string; cut: boolean }> {
  let chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of body) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > 2 * MOST_BYTES) [chunks, size] = [[Buffer.concat(chunks).subarray(-MOST_BYTES - 1)], MOST_BYTES + 1];
  }
  const cut = size > MOST_BYTES;
  const text = Buffer.concat(chunks).subarray(-MOST_BYTES).toString();
  // Part of a line can hold a secret without the name by which it is known. Of one huge line, the end is better than nothing.
  return { log: withoutEscapeCodes(cut ? text.replace(/^[^\n]*\n(?!$)|^\S{0,4096}/, "") : text), cut };
}

/** A log can hold anything, so it takes the caller's own right to read it. */
export async function readLog({ api, caller, inquiry }: Reader, pod: PodObject, wanted: WantedLog) {
  const { container = pod.containers[0] ?? "", previous = false, lines = USUAL_LINES } = wanted;
  if (!pod.containers.includes(container))
    throw new Refusal(404, "unknown-container", `${pod.name} has only ${listed(pod.containers, 10)}.`);
  const lack = caller.subject && (await inquiry.lacks([toReadLog(pod)]));
  if (lack) throw new Refusal(403, "forbidden", lack);
  const query = {
    container,
    previous: String(previous),
    tailLines: String(lines),
    timestamps: "true",
  };
  try {
    const path = `/api/v1/namespaces/${pod.namespace}/pods/${pod.name}/log`;
    const end = await withPatience(async (signal) =>
      endOf(await api.open(path, { query, deadline: READ_DEADLINE, signal })),
    );
    return { pod: pod.key, container, previous, ...end };
  } catch (error) {
    const [status, code] = failedWith(error, 403)
      ? [403, "forbidden"]
      : failedWith(error, 400, 404)
        ? [404, "no-log"]
        : [502, "no-log"];
    const what = `The ${previous ? "previous " : ""}log of ${container} in ${pod.name}`;
    throw new Refusal(status, code, whyUnread(what, "get pods/log", error));
  }
}
