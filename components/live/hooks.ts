import { keepPreviousData, skipToken, useQuery } from "@tanstack/react-query";
import type { ReadPath } from "@/lib/server/api/endpoints";
import { type FieldsAt, read } from "./api";
import type { Pushed } from "./live-cache";

export function usePushed<Name extends keyof Pushed>(name: Name): Pushed[Name] {
  // The provider has put it there before anything renders.
  return useQuery({ queryKey: ["pushed", name], queryFn: skipToken }).data as Pushed[Name];
}

/** Reads a route, and again whenever the stream reports a change to the fleet, or activity in the record. */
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

export function useIsLive(): boolean {
  const { trouble } = usePushed("overview");
  return usePushed("lostSince") === null && trouble === null;
}

/** Undefined until it is known. The server checks again in any case. */
export function usePermissions(targets?: string) {
  // An address has a length limit, and a long batch is judged by the fleet's first rabbits well enough.
  const fields = { targets: targets && targets.length < 2000 ? targets : undefined };
  return useQuery({
    queryKey: ["fetched", "permissions", fields],
    queryFn: () => read("/permissions", fields),
    placeholderData: keepPreviousData,
    refetchInterval: 15_000,
  }).data;
}
