import { bytes, plural } from "@/lib/common/words";
import type { FleetRow } from "@/lib/live/messages";
import { Meter } from "../ui/meter";
import { type StorageSum, sumStorage } from "./storage-use";
import { useByRuns } from "./use-by-runs";

export function FleetStorage({ rows }: { rows: FleetRow[] }) {
  const sums = useByRuns(rows, sumStorage);
  const sum = (part: keyof StorageSum) => sums.reduce((all, run) => all + run[part], 0);
  const [total, used, unknown] = [sum("total"), sum("used"), sum("unknown")];
  if (sum("known") === 0) return unknown > 0 && <p className="text-muted">The storage in use is unknown.</p>;
  return (
    <p className="text-muted">
      <Meter share={total && used / total} className="mr-2 w-20 align-middle max-sm:hidden" />
      <b className="font-medium text-ink">{bytes(Math.max(0, total - used))} free</b> and {bytes(used)} used, of{" "}
      {bytes(total)} in service
      {unknown > 0 && `, not counting ${plural(unknown, "rabbit")} whose use is unknown`}
    </p>
  );
}
