// Reads one line of the API server's audit log.
import * as z from "zod";
import { REASON_KEYS, type ReasonKind, toolNamed } from "@/lib/model/outages/reason-annotations";
import { tidyText } from "@/lib/model/outages/tidy-text";
import type { Taint } from "@/lib/model/objects/objects";

export type LoggedWrite = {
  rabbit: string;
  /** Set if the audit policy logs no request body, so that `sets` is empty: the kind of object that was written. */
  blind?: "nodes" | "storages";
  user: string;
  manager: string;
  /** The tool that the field manager stands for, such as "Flux" or "nnf rabbit". */
  via: string | null;
  received: number;
  completed: number;
  /**
   * The fields that the request set. `disable` and `drain` are the texts of the reason annotations. "edited" stands for
   * a JSON patch of single taints, from which the resulting list cannot be told.
   */
  sets: { state?: string; unschedulable?: boolean; taints?: Taint[] | "edited" } & Partial<Record<ReasonKind, string>>;
};

const taints = z.array(z.object({ key: z.string(), value: z.string().optional(), effect: z.string() }));
const spec = z.object({ state: z.string().nullish(), unschedulable: z.boolean().nullish(), taints: taints.nullish() });
const jsonPatch = z.array(z.object({ op: z.string(), path: z.string(), value: z.unknown().optional() }));
const metadata = z.object({ annotations: z.record(z.string(), z.unknown()).nullish() });
const person = z.object({ username: z.string() });

const event = z.object({
  stage: z.literal("ResponseComplete"),
  verb: z.enum(["patch", "update"]),
  requestURI: z.string(),
  user: person,
  impersonatedUser: person.optional(),
  userAgent: z.string().default(""),
  objectRef: z.object({ resource: z.enum(["nodes", "storages"]), name: z.string(), subresource: z.never().optional() }),
  responseStatus: z.object({ code: z.number().max(299) }),
  requestObject: z.union([jsonPatch, z.object({ spec: spec.default({}), metadata: metadata.optional() })]).optional(),
  requestReceivedTimestamp: z.string(),
  stageTimestamp: z.string(),
});

type Body = z.infer<typeof event>["requestObject"];

function annotationIn(body: Body, key: string): string | undefined {
  const text = Array.isArray(body)
    ? body.findLast(({ op, path }) => op !== "test" && path === `/metadata/annotations/${key}`)?.value
    : body?.metadata?.annotations?.[key];
  return typeof text === "string" ? tidyText(text) : undefined;
}

function setsOf({ requestObject: body, verb, objectRef }: z.infer<typeof event>): LoggedWrite["sets"] {
  if (!body) return {};
  const edits = Array.isArray(body) ? body.filter(({ op }) => op !== "test") : [];
  const patched = Object.fromEntries(edits.map(({ path, value }) => [path.replace("/spec/", ""), value ?? null]));
  const given = Array.isArray(body) ? (spec.safeParse(patched).data ?? {}) : body.spec;
  // A PUT clears what it leaves out.
  const replaced = verb === "update" && objectRef.resource === "nodes";
  const isSet = (value: unknown) => replaced || value !== undefined;
  const editsSingleTaints = edits.some(({ path }) => path.startsWith("/spec/taints/"));
  const taintList = isSet(given.taints) ? (given.taints ?? []) : undefined;
  const reason = (kind: ReasonKind) =>
    objectRef.resource === "storages" ? annotationIn(body, REASON_KEYS[kind].reason) : undefined;
  return {
    disable: reason("disable"),
    drain: reason("drain"),
    state: given.state ?? undefined,
    unschedulable: isSet(given.unschedulable) ? Boolean(given.unschedulable) : undefined,
    taints: editsSingleTaints ? "edited" : taintList,
  };
}

/** When a line was logged, whatever it is about. Infinity if the line does not say. */
export const loggedAt = (line: string) => Date.parse(/"stageTimestamp": ?"([^"]+)"/.exec(line)?.[1] ?? "") || Infinity;

/** Null for anything but a successful write to a Node or a Storage. */
export function parseLoggedWrite(line: string): LoggedWrite | null {
  if (!/"verb": ?"(patch|update)"/.test(line) || !/"resource": ?"(nodes|storages)"/.test(line)) return null;
  let json: unknown;
  try {
    json = JSON.parse(line.trim());
  } catch {
    // Rotation or a full disk can cut a line short.
    return null;
  }
  const { data } = event.safeParse(json);
  const query = new URLSearchParams(data?.requestURI.split("?")[1]);
  if (!data || query.has("dryRun")) return null;
  const manager = tidyText(query.get("fieldManager") ?? data.userAgent.split("/")[0] ?? "");
  const date =
    annotationIn(data.requestObject, REASON_KEYS.disable.date) ??
    annotationIn(data.requestObject, REASON_KEYS.drain.date);
  return {
    rabbit: data.objectRef.name,
    user: tidyText(data.user.username + (data.impersonatedUser ? ` as ${data.impersonatedUser.username}` : "")),
    manager,
    via: toolNamed({ manager, time: null }, date),
    received: Date.parse(data.requestReceivedTimestamp),
    completed: Date.parse(data.stageTimestamp),
    sets: setsOf(data),
    ...(!data.requestObject && { blind: data.objectRef.resource }),
  };
}
