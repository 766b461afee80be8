// Creates, advances and deletes a job's Workflow, Servers and Computes, as Flux and NNF would.
import { toBase58 } from "@/lib/model/jobs/job-ids";
import { ignoring } from "@/lib/demo/api-error";
import { DWS } from "@/lib/demo/catalog";
import type { KubeClient } from "@/lib/demo/client/kube-client";
import { microTimestamp } from "@/lib/demo/timestamps";
import { addServers, linkLabels, ownerLabels } from "./allocations";
import { inDefault } from "./rabbits";

export interface JobOptions {
  /** Flux's ids can exceed 2^53. */
  id: number | bigint | string;
  name?: string;
  jobID?: string | number;
  rabbits?: string[];
  computes?: string[];
  state?: string;
  ready?: boolean;
  /** When the job entered its state. */
  since?: Date;
  user?: number;
  /** Makes the job's status Error. */
  message?: string;
  tebibytes?: number;
  directives?: string[];
  /** The stand-in for Flux never advances or ends such a job. */
  exhibit?: boolean;
}

export const WORKFLOW_LABEL = `${DWS}/workflow.name`;
export const EXHIBIT_LABEL = "demo-exhibit";
export const USER_IDS = [31204, 40871, 52230, 58016, 60442, 61957, 73310];
export const JOB_NAMES = ["lammps", "hacc", "amg-sweep", "quicksilver", "train-llm"];

/** A Flux job id: a time in milliseconds, shifted above 24 bits that keep ids of the same millisecond apart. */
export const fluxId = (submitted: Date, sequence: number) =>
  (BigInt(submitted.getTime() % 2 ** 35) << 24n) + BigInt(sequence);

const WAITS: Record<string, string> = {
  Setup: "allocation set not ready",
  PostRun: "pending unmount",
  Teardown: "delete",
};

/** The Workflow's status fields. NNF's message for a wait depends only on the state, never on what holds the job up. */
function progressIn(state: string, ready: boolean, at: string) {
  if (ready) return { status: "Completed", readyChange: at };
  const message = WAITS[state];
  return { status: "DriverWait", ...(message && { message: `DW Directive 0: ${message}` }) };
}

/** Resolves to the Workflow's name. */
export async function addJob(client: KubeClient, options: JobOptions) {
  const { id, name = `fluxjob-${id}`, jobID = `f${toBase58(BigInt(id))}`, user = 1001, message, since } = options;
  const { rabbits = [], computes = [], state = "PreRun", ready = !message, tebibytes = 1 } = options;
  const { directives = [`#DW jobdw name=scratch type=xfs capacity=${tebibytes}TiB`] } = options;

  const { metadata } = await client.create("workflows", {
    metadata: { ...inDefault(name), labels: options.exhibit ? { [EXHIBIT_LABEL]: "true" } : undefined },
    spec: {
      desiredState: state,
      wlmID: "flux",
      jobID,
      userID: user,
      groupID: user,
      forceReady: false,
      dwDirectives: directives,
    },
    status: {
      state,
      ready,
      desiredStateChange: microTimestamp(since),
      ...progressIn(state, ready, microTimestamp(since)),
      ...(message && { status: "Error", message }),
      computes: { kind: "Computes", ...inDefault(name) },
    },
  });

  const labels = linkLabels("workflow", metadata);
  const ofServers = { ...labels, ...ownerLabels("DirectiveBreakdown", inDefault(`${name}-0`)) };
  if (rabbits.length > 0)
    await addServers(client, { name: `${name}-0`, labels: ofServers, rabbits, purpose: "xfs", tebibytes });
  await client.create("computes", {
    metadata: { ...inDefault(name), labels: { ...labels, ...ownerLabels("Workflow", metadata) } },
    data: computes.map((compute) => ({ name: compute })),
  });
  return name;
}

export async function setJobState(client: KubeClient, name: string, state: string, ready: boolean) {
  const { status } = await client.get("workflows", inDefault(name));
  const now = microTimestamp();
  await client.patch("workflows", inDefault(name), {
    spec: { desiredState: state },
    status: {
      state,
      ready,
      message: null,
      ...(status?.state !== state && { desiredStateChange: now }),
      ...progressIn(state, ready, now),
    },
  });
}

export async function deleteJob(client: KubeClient, name: string) {
  await client.delete("servers", inDefault(`${name}-0`)).catch(ignoring(404));
  await client.delete("computes", inDefault(name)).catch(ignoring(404));
  await client.delete("workflows", inDefault(name));
}
