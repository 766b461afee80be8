import { plural } from "@/lib/common/words";
import type { DriveSummary } from "@/lib/model/hardware/drive-list";
import { DRIVE_FLOOR, isWorking } from "@/lib/model/hardware/drives";
import { compressHostlist } from "@/lib/model/hostlists/hostlist";
import { Figure, Figures } from "@/components/ui/figures";
import { Hostlist } from "@/components/ui/text/hostlist";
import { Link } from "@/components/ui/controls/link";
import { pathOf } from "./drive-view";

function toneOfSpare(spare: number) {
  if (spare < 0) return "bad";
  return spare === 0 ? "warn" : undefined;
}

/**
 * `short` has the rabbits with fewer working drives than expected, the worst first. Below `DRIVE_FLOOR`, allocations
 * fail.
 */
function ShortOfDrives({ short }: Pick<DriveSummary, "short">) {
  const fewest = short[0]?.working;
  if (fewest === undefined) return <Figure label="Rabbits short of drives" value={0} />;
  const spare = fewest - DRIVE_FLOOR;
  const margin = spare < 0 ? "allocations fail" : `${spare || "none"} to spare`;
  const worst = short.flatMap(({ rabbit, working }) => (working === fewest ? rabbit : []));
  return (
    <Figure
      label="Rabbits short of drives"
      value={short.length}
      tone={toneOfSpare(spare)}
      href={pathOf({ rabbit: compressHostlist(short.map(({ rabbit }) => rabbit)) })}
      caption={
        <>
          <Hostlist of={worst} longest={24} />: {plural(fewest, "drive")}, <span className="whole">{margin}</span>
        </>
      }
    />
  );
}

export function DriveFigures({ drives, ready, unseen, dead, worn, wornAt, statuses, short }: DriveSummary) {
  const deadStatuses = statuses.flatMap(({ value }) => (isWorking({ status: value }) ? [] : value));
  return (
    <Figures>
      <Figure
        label="Ready"
        value={ready}
        unit={`of ${drives.toLocaleString("en-US")}`}
        href={pathOf({ status: "Ready", seen: "true" })}
        caption={
          unseen > 0 && <Link href={pathOf({ seen: "false" })}>{unseen.toLocaleString("en-US")} not reporting</Link>
        }
      />
      <Figure
        label="Dead"
        value={dead}
        {...(dead > 0 && { tone: "bad", href: pathOf({ status: deadStatuses.join() }) })}
      />
      <Figure
        label={`Worn ${wornAt}% or more`}
        value={worn}
        {...(worn > 0 && { tone: "warn", href: pathOf({ minWear: wornAt, sort: "wear" }) })}
      />
      <ShortOfDrives short={short} />
    </Figures>
  );
}
