// Everything that Warren offers, once. JSON routes, server actions and the OpenAPI document all come from this table.
import { AUDIT_ENDPOINTS } from "./audit-endpoints";
import { CLUSTER_ENDPOINTS } from "./cluster-endpoints";
import { COMPUTE_ENDPOINTS } from "./compute-endpoints";
import { DIGEST_ENDPOINTS } from "./digest-endpoints";
import { DRIVE_ENDPOINTS } from "./drive-endpoints";
import { EVIDENCE_ENDPOINTS } from "./evidence-endpoints";
import { FLEET_ENDPOINTS } from "./fleet-endpoints";
import { FLUX_ENDPOINTS } from "./flux-endpoints";
import { HISTORY_ENDPOINTS } from "./history-endpoints";
import { JOB_ENDPOINTS } from "./job-endpoints";
import { OPERATION_ENDPOINTS } from "./operation-endpoints";
import { PROBLEM_ENDPOINTS } from "./problem-endpoints";
import { SITE_ENDPOINTS } from "./site-endpoints";
import { WORKER_ENDPOINTS } from "./worker-endpoints";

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
export type ReplyOf<Name extends EndpointName> = Awaited<ReturnType<(typeof ENDPOINTS)[Name]["run"]>>;

type Endpoint = (typeof ENDPOINTS)[EndpointName];
type Reads = { [One in Endpoint as One["route"] extends `GET ${infer Path}` ? Path : never]: One };

/** The path of a GET route, such as `/rabbits/{name}`. */
export type ReadPath = keyof Reads;
export type ReplyAt<Path extends ReadPath> = Awaited<ReturnType<Reads[Path]["run"]>>;
export type FieldAt<Path extends ReadPath> = keyof Reads[Path]["input"]["shape"];
