// Which jobs depend on a rabbit, and how, and which storage on it belongs to no current job.
import type * as z from "zod";
import { groupBy, present, unique } from "@/lib/common/collections";
import { fluxJobOf, type FluxView } from "@/lib/model/flux/flux-view";
import { endsAtOf } from "@/lib/model/flux/job-ends";
import type { ObjectIndex } from "@/lib/model/objects/object-index";
import { type FileSystemObject, isDegraded, workflowOf, type WorkflowObject } from "@/lib/model/objects/job-objects";
import { type Kind, type Link, nameIn } from "@/lib/model/objects/objects";
import type { activeJobSchema, jobSchema, leftoverKindSchema, standingStorageSchema } from "./job-schemas";

export type Job = z.infer<typeof jobSchema>;
/** How a job depends on a rabbit. */
export type JobLink = Job["links"][number];

/** Storage that has outlived its owner. `bytes` is null where the rabbit's own object does not say. */
export type Leftover = { rabbit: string; kind: z.infer<typeof leftoverKindSchema>; name: string; bytes: number | null };

/**
 * What Warren knows of all jobs and computes beyond a rabbit's own objects. It is for display, and permits no write.
 */
export type SiteInsight = {
  /** The names of the Workflows that are stuck. */
  stuck: ReadonlySet<string>;
  /** Looks up a user's name by number. `inFlux` is the name that Flux reports for the job in question, if any. */
  userNames: { of(user: number | null, inFlux?: string | null): string | null };
  flux?: FluxView | null;
  /** The computes that SystemStatus marks as Disabled: Flux has them offline, or drained them for a failed unmount. */
  givenUp?: ReadonlySet<string>;
};

/** `SiteInsight`, with what is known of one rabbit's jobs. */
export type JobInsight = SiteInsight & {
  /** The ids of the stuck jobs that this rabbit holds up. */
  heldUp: string[];
  /**
   * The ids of the jobs of which Warren cannot tell yet whether they are stuck, or on what, until it reads more
   * objects.
   */
  unread: ReadonlySet<string>;
  leftovers: Leftover[];
  /**
   * How complete `leftovers` is. Some show only in a list of the rabbits' own storage objects, which Warren reads
   * later, and may lack the right to read.
   */
  leftoversRead: "all" | "some" | "not yet";
  /** The bytes of leftover storage that no Servers object accounts for. */
  orphanBytes?: number;
};

export type ActiveJob = z.infer<typeof activeJobSchema>;

export const toActiveJob = (job: Job, siteInsight: SiteInsight | undefined): ActiveJob => ({
  jobId: job.jobId,
  workflow: job.workflow,
  user: job.user,
  userName: siteInsight?.userNames.of(job.user, fluxJobOf(siteInsight.flux, job)?.userName) ?? null,
  name: fluxJobOf(siteInsight?.flux, job)?.name ?? null,
  endsAt: endsAtOf(siteInsight?.flux, job),
  stuck: siteInsight?.stuck.has(job.workflow) ?? false,
});

/** Storage that stays when a rabbit's jobs end, so that waiting does not free it. */
export type StandingStorage = z.infer<typeof standingStorageSchema>;

/** The kinds that must be read to know a rabbit's jobs. */
export const JOB_KINDS: Kind[] = [
  "workflows",
  "servers",
  "computes",
  "persistentstorageinstances",
  "systemconfigurations",
];

/** A job in Proposal counts too once it has been placed: it is seconds away from Setup. */
const isActive = ({ state, ready }: WorkflowObject) => !(state === "Teardown" && ready);

/**
 * One way in which the Workflow `key` depends on a rabbit. `empty` says that NNF reports 0 bytes of its storage there.
 */
type Tie = { key: string; how: JobLink; bytes?: number; empty?: boolean; host?: string };

/** The keys of the Workflows that use, make or destroy this file system. */
export const jobsOf = ({ tables }: ObjectIndex, { key, workflows, changedBy }: FileSystemObject) =>
  unique(present([...workflows, changedBy, ...tables.workflows.tagged(key).map((destroyer) => destroyer.key)]));

function fileSystemTies(index: ObjectIndex, fileSystem: FileSystemObject): Tie[] {
  const throughMgs = fileSystem.mgsFor.flatMap((key) => {
    const served = index.tables.persistentstorageinstances.get(key);
    return served ? jobsOf(index, served) : workflowOf(key);
  });
  return [
    ...jobsOf(index, fileSystem).map((key): Tie => ({ key, how: "persistent" })),
    ...throughMgs.map((key): Tie => ({ key, how: "mgs" })),
  ];
}

/** Every Workflow that something ties to the rabbit, whether or not it exists or is active. */
export function jobTies(index: ObjectIndex, rabbit: string, computes = index.computesOf(rabbit)): Tie[] {
  const { tables } = index;
  const byStorage = tables.servers.tagged(rabbit).flatMap(({ owner, allocations, empty }): Tie[] => {
    if (owner.kind === "workflow") {
      return [{ key: owner.key, how: "storage", bytes: allocations[rabbit], empty: empty.includes(rabbit) }];
    }
    const fileSystem = owner.kind === "persistent" ? tables.persistentstorageinstances.get(owner.key) : undefined;
    return fileSystem ? fileSystemTies(index, fileSystem) : [];
  });
  const placedOn = (host: string, how: JobLink) =>
    tables.computes.tagged(host).map(({ key }): Tie => ({ key, how, host }));
  return [...byStorage, ...computes.flatMap(({ name }) => placedOn(name, "computes")), ...placedOn(rabbit, "cores")];
}

/**
 * Whether a job in Teardown is done with this rabbit. NNF frees a job's rabbits in parallel, so a rabbit that has been
 * freed need not wait for another that is stuck.
 */
function hasFreed({ state }: WorkflowObject, ties: Tie[]): boolean {
  const storage = ties.filter(({ how }) => how === "storage");
  const usesFileSystem = ties.some(({ how }) => how === "persistent" || how === "mgs");
  return state === "Teardown" && storage.length > 0 && storage.every(({ empty }) => empty) && !usesFileSystem;
}

export const holdsFileSystem = ({ tables }: ObjectIndex, rabbit: string) =>
  tables.servers.tagged(rabbit).some(({ owner }) => owner.kind === "persistent");

/**
 * The active jobs that depend on the rabbit. Null when any kind of object that could tie a job to it cannot be read.
 */
export function jobsOn(index: ObjectIndex, rabbit: string, computes: Link[]): Job[] | null {
  const { readable, tables } = index;
  if (!readable.has("workflows") || !readable.has("servers") || !readable.has("computes")) return null;
  if (computes.length === 0 && !readable.has("systemconfigurations")) return null;
  if (holdsFileSystem(index, rabbit) && !readable.has("persistentstorageinstances")) return null;

  return [...groupBy(jobTies(index, rabbit, computes), ({ key }) => key)]
    .flatMap(([key, ties]): Job[] => {
      const workflow = tables.workflows.get(key);
      if (!workflow || !isActive(workflow) || hasFreed(workflow, ties)) return [];
      const { name, jobId, user, state, ready, readySince, since, error } = workflow;
      const links = unique(ties.map(({ how }) => how));
      const bytes = ties.reduce((sum, tie) => sum + (tie.bytes ?? 0), 0);
      const hosts = ties.flatMap(({ how, host }) => (how === "computes" && host ? host : []));
      return [{ workflow: name, jobId, user, state, ready, readySince, since, error, links, computes: hosts, bytes }];
    })
    .sort((a, b) => (a.workflow < b.workflow ? -1 : 1));
}

export function standingStorageOn({ readable, tables }: ObjectIndex, rabbit: string): StandingStorage[] | null {
  if (!readable.has("servers")) return null;
  return tables.servers
    .tagged(rabbit)
    .flatMap(({ owner, allocations }): StandingStorage[] => {
      const bytes = allocations[rabbit] ?? 0;
      const name = nameIn(owner.key);
      if (owner.kind === "workflow") {
        const orphaned = readable.has("workflows") && !tables.workflows.get(owner.key) && bytes > 0;
        return orphaned ? [{ kind: "leftover", name, bytes, fsType: null, degraded: false, mgsFor: [] }] : [];
      }
      const instance = owner.kind === "persistent" ? tables.persistentstorageinstances.get(owner.key) : undefined;
      return [
        {
          kind: owner.kind,
          name,
          bytes,
          fsType: instance?.fsType ?? null,
          degraded: instance !== undefined && isDegraded(instance),
          mgsFor: instance?.mgsFor.map(nameIn) ?? [],
        },
      ];
    })
    .sort((a, b) => (a.name < b.name ? -1 : 1));
}
