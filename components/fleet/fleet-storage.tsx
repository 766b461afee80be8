import { plural } from "@/lib/common/words";
import type { FleetRow } from "@/lib/live/messages";
import { Meter } from "../ui/meter";
import { type StorageSum, sumStorage } from "./storage-use";
import { useByRuns } from "./use-by-runs";

/** One unit for all three, so that they add up. */
const tebibytes = (count: number) =>
  `${(count / 2 ** 40).toLocaleString("en-US", { maximumFractionDigits: count < 2 ** 47 ? 1 : 0 })} TiB`;

export function FleetStorage({ rows }: { rows: FleetRow[] }) {
  const sums = useByRuns(rows, sumStorage);
  const sum = (part: keyof StorageSum) => sums.reduce((all, run) => all + run[part], 0);
  const [total, used, unknown] = [sum("total"), sum("used"), sum("unknown")];
  if (sum("known") === 0) return unknown > 0 && <p className="text-muted">The storage in use is unknown.</p>;
  return (
    <p className="text-muted">
      <Meter share={total && used / total} className="mr-2 w-20 align-middle max-sm:hidden" />
      <b className="font-medium text-ink">{tebibytes(Math.max(0, total - used))} free</b> and {tebibytes(used)} used, of{" "}
      {tebibytes(total)} in service
      {unknown > 0 && `, not counting ${plural(unknown, "rabbit")} whose use is unknown`}
    </p>
  );
}
