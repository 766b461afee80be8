// Everything that Warren offers, once. JSON routes, server actions and the OpenAPI document all come from this table.
import { AUDIT_ENDPOINTS } from "./endpoints/audit-endpoints";
import { CLUSTER_ENDPOINTS } from "./endpoints/cluster-endpoints";
import { COMPUTE_ENDPOINTS } from "./endpoints/compute-endpoints";
import { DIGEST_ENDPOINTS } from "./endpoints/digest-endpoints";
import { DRIVE_ENDPOINTS } from "./endpoints/drive-endpoints";
import { EVIDENCE_ENDPOINTS } from "./endpoints/evidence-endpoints";
import { FLEET_ENDPOINTS } from "./endpoints/fleet-endpoints";
import { FLUX_ENDPOINTS } from "./endpoints/flux-endpoints";
import { HISTORY_ENDPOINTS } from "./endpoints/history-endpoints";
import { JOB_ENDPOINTS } from "./endpoints/job-endpoints";
import { OPERATION_ENDPOINTS } from "./endpoints/operation-endpoints";
import { PROBLEM_ENDPOINTS } from "./endpoints/problem-endpoints";
import { SITE_ENDPOINTS } from "./endpoints/site-endpoints";
import { WORKER_ENDPOINTS } from "./endpoints/worker-endpoints";
import type { Received } from "./reply-check";

export const ENDPOINTS = {
  ...FLEET_ENDPOINTS,
  ...PROBLEM_ENDPOINTS,
  ...EVIDENCE_ENDPOINTS,
  ...DRIVE_ENDPOINTS,
  ...JOB_ENDPOINTS,
  ...FLUX_ENDPOINTS,
  ...COMPUTE_ENDPOINTS,
  ...SITE_ENDPOINTS,
  ...CLUSTER_ENDPOINTS,
  ...OPERATION_ENDPOINTS,
  ...WORKER_ENDPOINTS,
  ...AUDIT_ENDPOINTS,
  ...HISTORY_ENDPOINTS,
  ...DIGEST_ENDPOINTS,
};

export type EndpointName = keyof typeof ENDPOINTS;
export type ReplyOf<Name extends EndpointName> = Received<(typeof ENDPOINTS)[Name]["reply"]>;

type Endpoint = (typeof ENDPOINTS)[EndpointName];

/** Every part that any handler takes: the intersection of their first parameters. */
export type EndpointNeeds = Endpoint["run"] extends (needs: infer All, ...rest: never[]) => unknown ? All : never;

type Reads = { [One in Endpoint as One["route"] extends `GET ${infer Path}` ? Path : never]: One };

/** The path of a GET route, such as `/rabbits/{name}`. */
export type ReadPath = keyof Reads;
export type ReplyAt<Path extends ReadPath> = Received<Reads[Path]["reply"]>;
export type FieldAt<Path extends ReadPath> = keyof Reads[Path]["input"]["shape"];
