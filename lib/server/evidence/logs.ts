// Reads the end of a pod's log through the API server.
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

/**
 * Finds a pod on the rabbit by its name, by namespace/name, or by the start of its name. With no name, it finds the
 * node manager. If several match loosely, those that are terminating are ignored.
 */
export function podOn({ name, pods }: Rabbit, wanted: string | undefined): PodObject {
  if (!pods) throw new Refusal(503, "pods-unknown", "Pods cannot be read.");
  const exact = pods.filter((pod) => pod.key === wanted || pod.name === wanted);
  const near = pods.filter((pod) => (wanted ? pod.name.startsWith(wanted) : pod.role === "node-manager"));
  const bestNear = near.length > 1 ? near.filter(({ graceEnds }) => !graceEnds) : near;
  const [pod, ...others] = exact.length > 0 ? exact : bestNear;
  if (pod && others.length === 0) return pod;
  const podNames = pods.map((one) => one.name);
  const has = pods.length > 0 ? ` It has ${listed(podNames, 20)}.` : "";
  if (pod) throw new Refusal(400, "ambiguous-pod", `Several pods on ${name} fit. Name one.${has}`);
  throw new Refusal(404, "unknown-pod", `${name} has no pod called ${wanted ?? "nnf-node-manager"}.${has}`);
}

/**
 * Keeps the last MOST_BYTES of a log. The kubelet's `limitBytes` keeps the first bytes instead, and would lose the
 * newest.
 */
async function endOf(body: AsyncIterable<Buffer>): Promise<{ log: string; cut: boolean }> {
  let chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of body) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > 2 * MOST_BYTES) {
      // One byte more than is wanted stays, so that `size` still shows that the log was cut.
      chunks = [Buffer.concat(chunks).subarray(-MOST_BYTES - 1)];
      size = MOST_BYTES + 1;
    }
  }
  const cut = size > MOST_BYTES;
  const text = Buffer.concat(chunks).subarray(-MOST_BYTES).toString();
  // Drop the first line if it was cut: it could hold a secret without the name by which redaction recognizes it. If the
  // whole text is one line, drop only its first word.
  return { log: withoutEscapeCodes(cut ? text.replace(/^[^\n]*\n(?!$)|^\S{0,4096}/, "") : text), cut };
}

function refusalOf(error: unknown, message: string): Refusal {
  if (failedWith(error, 403)) return new Refusal(403, "forbidden", message);
  return new Refusal(failedWith(error, 400, 404) ? 404 : 502, "no-log", message);
}

/** A log can hold anything, so the right to view Warren is not enough: the caller needs the right to read that log. */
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
    const what = `The ${previous ? "previous " : ""}log of ${container} in ${pod.name}`;
    throw refusalOf(error, whyUnread(what, "get pods/log", error));
  }
}
