import clsx from "clsx";
import { plural } from "@/lib/common/words";
import type { DriveSummary } from "@/lib/model/hardware/drive-list";
import { Link } from "@/components/ui/controls/link";
import { Meter } from "@/components/ui/meter";
import { Panel, PanelBody } from "@/components/ui/panel";
import { wearTone } from "./drive-cells";
import { pathOf } from "./drive-view";

const TALLEST_BAR = 44;
/** In pixels. Keeps the bar of a single drive visible beside a bar of thousands. */
const LOWEST_BAR = 3;
const BARS = { bad: "bg-bad", warn: "bg-warn", muted: "bg-accent/45" };

export function WearChart({ wearSteps, wornAt }: DriveSummary) {
  const most = Math.max(...wearSteps.map(({ drives }) => drives));
  return (
    <Panel title="Wear" subtitle="drives by the share of their life used">
      <PanelBody>
        <ul className="grid grid-cols-[repeat(11,1fr)] text-xs">
          {wearSteps.map(({ minWear, maxWear, drives }) => (
            <li key={minWear}>
              <div className="flex h-15 items-end border-b border-edge">
                {drives > 0 && (
                  <Link
                    href={pathOf({ minWear, maxWear, sort: "wear" })}
                    aria-label={`${plural(drives, "drive")} worn ${maxWear ? `${minWear} to ${maxWear}%` : `${minWear}% or more`}`}
                    className="flex h-full grow flex-col justify-end rounded-t px-px text-center hover:bg-well"
                  >
                    {drives.toLocaleString("en-US")}
                    <span
                      className={clsx("rounded-t-xs", BARS[wearTone(minWear, wornAt)])}
                      style={{ height: Math.max(LOWEST_BAR, (drives / most) * TALLEST_BAR) }}
                    />
                  </Link>
                )}
              </div>
              <span aria-hidden className={clsx("block pt-0.5 text-muted", minWear % 20 !== 0 && "max-sm:hidden")}>
                {minWear}%
              </span>
            </li>
          ))}
        </ul>
      </PanelBody>
    </Panel>
  );
}

export function FirmwareChart({ firmware, drives: all }: DriveSummary) {
  return (
    <Panel title="Firmware">
      <PanelBody>
        {firmware.length === 0 && <p className="text-muted">No drive has reported a version.</p>}
        <ul className="grid grid-cols-[auto_1fr_auto] gap-x-3 gap-y-1.5">
          {firmware.map(({ value, drives, rabbits }) => (
            <li key={value} className="col-span-full grid grid-cols-subgrid items-center">
              <Link href={pathOf({ firmware: value })}>{value}</Link>
              <Meter share={drives / all} className="w-full" />
              <span className="text-right text-muted">
                {plural(drives, "drive")} in {plural(rabbits, "rabbit")}
              </span>
            </li>
          ))}
        </ul>
      </PanelBody>
    </Panel>
  );
}
