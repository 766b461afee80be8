import { keepPreviousData, skipToken, useQuery } from "@tanstack/react-query";
import type { EndpointName } from "@/lib/api/endpoints";
import { get, withQuery } from "./api";
import type { Pushed } from "./live-cache";

export function usePushed<Name extends keyof Pushed>(name: Name): Pushed[Name] {
  // The provider has put it there before anything renders.
  return useQuery({ queryKey: ["pushed", name], queryFn: skipToken }).data as Pushed[Name];
}

/** Reads a route, and again whenever the stream reports a change to the fleet, or activity in the record. */
export function useFetched<Name extends EndpointName>(follows: "fleet" | "activity" | "jobs", path: string) {
  return useQuery({
    queryKey: ["fetched", follows, path],
    queryFn: () => get<Name>(path),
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
  const path = withQuery("/permissions", { targets: targets && targets.length < 2000 ? targets : undefined });
  const queryFn = () => get<"permissions">(path);
  return useQuery({
    queryKey: ["fetched", "permissions", path],
    queryFn,
    placeholderData: keepPreviousData,
    refetchInterval: 15_000,
  }).data;
}
