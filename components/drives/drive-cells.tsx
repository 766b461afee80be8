import clsx from "clsx";
import { Check, History, Hourglass, X } from "lucide-react";
import { isWorn, type ListedDrive, statusAsSeen } from "@/lib/model/hardware/drive-list";
import { isWorking } from "@/lib/model/hardware/drives";
import type { Problem } from "@/lib/model/problems/problem";
import { Badge, type BadgeStyle } from "@/components/ui/badge";
import { Meter } from "@/components/ui/meter";
import { Person } from "@/components/ui/text/person";
import { Time } from "@/components/ui/text/time";
import { TONES } from "@/components/ui/tones";

export function wearTone(wear: number, wornAt: number) {
  if (wear >= 100) return "bad";
  return isWorn({ wear }, wornAt) ? "warn" : "muted";
}

export const Unknown = () => <span className="text-muted">unknown</span>;

const METERS = { bad: "*:bg-bad", warn: "*:bg-warn", muted: "*:bg-accent/45" };

export function Wear({ wear, wornAt }: { wear: number | null; wornAt: number }) {
  if (wear === null) return <Unknown />;
  const tone = wearTone(wear, wornAt);
  return (
    <span className="inline-flex items-center gap-2">
      <span className={clsx("w-9 text-right", tone !== "muted" && ["font-semibold", TONES[tone]])}>{wear}%</span>
      <Meter share={wear / 100} className={clsx("w-14 max-md:hidden", METERS[tone])} />
    </span>
  );
}

function lookOf(drive: ListedDrive): BadgeStyle {
  if (!isWorking(drive)) return { tone: "bad", Icon: X };
  if (!drive.seen) return { tone: "muted", Icon: History };
  return drive.status === "Ready" ? { tone: "good", Icon: Check } : { tone: "muted", Icon: Hourglass };
}

export const DriveStatus = ({ drive }: { drive: ListedDrive }) => (
  <Badge {...lookOf(drive)}>{statusAsSeen(drive)}</Badge>
);

/** The latest note on a drive's problem, or else its acknowledgement. With neither, it says when the problem began. */
export function LastNote({ problem: { since, notes, ack } }: { problem: Problem }) {
  const last = notes.at(-1) ?? (ack && { by: ack.by, text: ack.note, time: ack.since });
  if (!last)
    return (
      <span className="text-muted">
        No note. It began <Time at={since} as="ago" />
      </span>
    );
  return (
    <span className="flex gap-3">
      <span title={last.text} className="truncate">
        {last.text}
      </span>
      <span className="flex shrink-0 gap-3 text-muted">
        <Person name={last.by} /> <Time at={last.time} as="ago" />
      </span>
    </span>
  );
}
