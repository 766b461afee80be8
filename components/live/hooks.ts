import { keepPreviousData, skipToken, useQuery } from "@tanstack/react-query";
import type { ReadPath } from "@/lib/server/api/endpoints";
import { type FieldsAt, read } from "./api";
import type { Pushed } from "./live-cache";

/**
 * A part of the state that the server pushes over the event stream. The component renders again when that part changes.
 */
export function usePushed<Name extends keyof Pushed>(name: Name): Pushed[Name] {
  // `LiveProvider` fills the cache before anything renders, so the data is never undefined.
  return useQuery({ queryKey: ["pushed", name], queryFn: skipToken }).data as Pushed[Name];
}

/**
 * Reads a route, and again whenever the event stream reports a change of the kind that it `follows`: to a rabbit
 * ("fleet"), to operations or the audit record ("activity"), or to jobs and file systems ("jobs").
 */
export function useRead<Path extends ReadPath>(
  follows: "fleet" | "activity" | "jobs",
  path: Path,
  fields?: FieldsAt<Path>,
) {
  return useQuery({
    queryKey: ["fetched", follows, path, fields],
    queryFn: () => read(path, fields),
    placeholderData: keepPreviousData,
  });
}

/** Whether the view is current: this tab hears from Warren, and Warren can read the cluster. */
export function useIsLive(): boolean {
  const { trouble } = usePushed("overview");
  return usePushed("lostSince") === null && trouble === null;
}

/**
 * What the user may do to the rabbits in the hostlist `targets`, or undefined until that is known. It only decides
 * which controls are enabled: the server checks every request itself.
 */
export function usePermissions(targets?: string) {
  // A URL has a length limit, so a very long hostlist is left out. The server then answers for the fleet's first
  // rabbits.
  const fields = { targets: targets && targets.length < 2000 ? targets : undefined };
  return useQuery({
    queryKey: ["fetched", "permissions", fields],
    queryFn: () => read("/permissions", fields),
    placeholderData: keepPreviousData,
    refetchInterval: 15_000,
  }).data;
}
