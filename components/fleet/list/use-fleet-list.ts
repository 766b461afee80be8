import { useMemo } from "react";
import type { FleetRow } from "@/lib/server/live/messages";
import { allClearOf, fleetList, isListed, type ListEntry } from "@/lib/model/fleet/fleet-list";
import { usePushed } from "@/components/live/hooks";
import { useByRuns } from "@/components/fleet/use-by-runs";

function listedIn(rows: FleetRow[], before?: FleetRow[]): FleetRow[] {
  const listed = rows.filter(isListed);
  const isUnchanged = before?.length === listed.length && listed.every((row, at) => row === before[at]);
  return isUnchanged ? before : listed;
}

/**
 * The entries of the fleet's list. The array keeps its identity when a healthy rabbit changes, so the list is not
 * redrawn.
 */
export function useFleetList(rows: FleetRow[]): ListEntry[] {
  const { problems, ahead } = usePushed("overview");
  const listed = useByRuns(rows, listedIn);
  return useMemo(() => fleetList(listed.flat(), problems, ahead), [listed, problems, ahead]);
}

export const useAllClear = () => allClearOf(usePushed("overview"));
