import { useMemo } from "react";
import type { FleetRow } from "@/lib/server/live/messages";
import { expandHostlist } from "@/lib/model/hostlists/hostlist";
import { usePushed } from "@/components/live/hooks";

/** The live rows of the rabbits that a hostlist names. */
export function useRowsOf(hostlist: string): FleetRow[] {
  const names = useMemo(() => new Set(expandHostlist(hostlist)), [hostlist]);
  return usePushed("rows").filter(({ name }) => names.has(name));
}
