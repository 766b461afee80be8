import type { ReactNode } from "react";
import { groupBy } from "@/lib/common/collections";
import { plural } from "@/lib/common/words";
import type { DriveSummary as Summary } from "@/lib/model/hardware/drive-list";
import { DRIVE_FLOOR, EXPECTED_DRIVES } from "@/lib/model/hardware/drives";
import { compressHostlist } from "@/lib/model/hostlists/hostlist";
import { withQuery } from "../live/api";
import { Link } from "../ui/link";
import { Wear } from "./drive-cells";
import type { DriveView } from "./drive-view";

const To = ({ view, children }: { view: Partial<DriveView>; children: ReactNode }) => (
  <Link href={withQuery("/drives", view)} className="link min-w-0">
    {children}
  </Link>
);

function Answer({ title, none, lines }: { title: string; none: string; lines: [ReactNode, ReactNode][] }) {
  return (
    <section aria-label={title} className="min-w-0 px-3 py-2">
      <h2 className="mb-1 font-semibold">{title}</h2>
      {lines.length === 0 && <p className="text-muted">{none}</p>}
      <ul className="space-y-1">
        {lines.map(([what, figure], at) => (
          <li key={at} className="flex justify-between gap-3">
            {what}
            <span className="shrink-0">{figure}</span>
          </li>
        ))}
      </ul>
    </section>
  );
}

function margin(working: number): ReactNode {
  const spare = working - DRIVE_FLOOR;
  const words = spare < 0 ? "allocations fail" : spare === 0 ? "none to spare" : `${spare} to spare`;
  return (
    <span className={spare > 0 ? "text-muted" : `font-semibold ${spare < 0 ? "text-bad" : "text-warn"}`}>
      {plural(working, "drive")}, {words}
    </span>
  );
}

export function DriveSummary({ firmware, mostWorn, short }: Summary) {
  return (
    <div className="panel grid max-md:divide-y md:grid-cols-3 md:divide-x">
      <Answer
        title="Firmware"
        none="No drive has reported a version."
        lines={firmware.map(({ value, drives, rabbits }) => [
          <To key="" view={{ firmware: value }}>
            {value}
          </To>,
          <span key="" className="text-muted">
            {plural(drives, "drive")} in {plural(rabbits, "rabbit")}
          </span>,
        ])}
      />
      <Answer
        title="Most worn"
        none="No drive reports any wear."
        lines={mostWorn.map(({ rabbit, slot, wear }) => [
          <To key="" view={{ rabbit, sort: "wear" }}>
            {rabbit}, slot {slot}
          </To>,
          <Wear key="" wear={wear} />,
        ])}
      />
      <Answer
        title={`Near the ${DRIVE_FLOOR}-drive floor`}
        none={`No rabbit lacks any of its ${EXPECTED_DRIVES} drives. Allocations fail below ${DRIVE_FLOOR}.`}
        lines={[...groupBy(short, ({ working }) => working)].map(([working, same]) => {
          const rabbit = compressHostlist(same.map((found) => found.rabbit));
          return [
            <To key="" view={{ rabbit }}>
              {rabbit}
            </To>,
            margin(working),
          ];
        })}
      />
    </div>
  );
}
