// `tsc` is the test here: it fails if one of these faults is no longer an error. Nothing imports this file.
import * as z from "zod";
import type { Json } from "@/lib/common/json";
import { endpoint } from "./endpoint";
import { nothing } from "./fields";

const pod = z.object({ name: z.string(), labels: z.record(z.string(), z.string()).optional() });
const job = z.union([z.object({ ended: z.null() }), z.object({ ended: z.string(), ranSeconds: z.number() })]);
const reply = z.object({ stale: z.boolean(), pods: z.array(pod).nullable(), job: job.optional() });
const json = { route: "GET /example", summary: "", input: nothing, reply } as const;

declare const right: z.infer<typeof reply>;
declare const podWithNode: { name: string; node: string };
declare const ahead: <Value>(value: Value) => Json<Value, Buffer>;

endpoint(json, () => ({ stale: true, pods: [{ name: "a", labels: { any: "key" } }] }));
endpoint(json, async () => ({ ...right, job: { ended: "now", ranSeconds: 1 } }));
endpoint(json, () => ahead(right));
endpoint({ ...json, reply: "text/csv" }, () => new Response());

// @ts-expect-error A field is missing.
endpoint(json, () => ({ pods: null }));
// @ts-expect-error A field has the wrong type.
endpoint(json, async () => ({ stale: "no", pods: null }));
// @ts-expect-error The schema lacks a field.
endpoint(json, () => ({ ...right, total: 1 }));
// @ts-expect-error The schema lacks a field that comes through a spread, within a list.
endpoint(json, async () => ({ stale: true, pods: [{ ...podWithNode }] }));
// @ts-expect-error The schema lacks a field that is there only sometimes.
endpoint(json, () => ({ ...right, ...(right.stale && { cause: "" }) }));
// @ts-expect-error A field belongs to another of the forms that the schema allows.
endpoint(json, () => ({ ...right, job: { ended: null, ranSeconds: 1 } }));
// @ts-expect-error The schema lacks a field of JSON that was written ahead.
endpoint(json, () => ahead({ stale: true, pods: [podWithNode] }));
// @ts-expect-error JSON that was written ahead misses a field.
endpoint(json, () => ahead({ stale: true }));
// @ts-expect-error A Response could hold anything.
endpoint(json, () => Response.json(right));
// @ts-expect-error A reply that is not JSON takes a Response.
endpoint({ ...json, reply: "text/csv" }, () => right);
