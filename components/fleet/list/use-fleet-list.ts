import { useMemo } from "react";
import type { FleetRow } from "@/lib/server/live/messages";
import { allClearOf, fleetList, isListed, type ListEntry } from "@/lib/model/fleet/fleet-list";
import { usePushed } from "@/components/live/hooks";
import { useByRuns } from "@/components/fleet/use-by-runs";

function listedIn(rows: FleetRow[], before?: FleetRow[]): FleetRow[] {
  const listed = rows.filter(isListed);
  return before?.length === listed.length && listed.every((row, at) => row === before[at]) ? before : listed;
}

/** A change to a rabbit that is well leaves the list the same object. */
export function useFleetList(rows: FleetRow[]): ListEntry[] {
  const { problems, ahead } = usePushed("overview");
  const listed = useByRuns(rows, listedIn);
  return useMemo(() => fleetList(listed.flat(), problems, ahead), [listed, problems, ahead]);
}

export const useAllClear = () => allClearOf(usePushed("overview"));
