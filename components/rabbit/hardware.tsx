import { Check, X } from "lucide-react";
import { groupBy } from "@/lib/common/collections";
import { bytes, listed, plural } from "@/lib/common/words";
import { DRIVE_FLOOR, EXPECTED_DRIVES, type Slot } from "@/lib/model/hardware/drives";
import { reasonsText, schedulerText } from "@/lib/model/flux/flux-view";
import { compressHostlist } from "@/lib/model/hostlists/hostlist";
import type { RabbitDetail } from "@/lib/model/rabbits/views";
import { isShownDown } from "@/lib/model/rabbits/states";
import { isBadCondition } from "@/lib/model/objects/objects";
import { PartStatus, Unknown, Wear } from "../drives/drive-cells";
import { withQuery } from "../live/api";
import { usePushed } from "../live/hooks";
import { Meter } from "../ui/meter";
import { Link } from "../ui/link";
import { Empty, Panel } from "../ui/panel";
import { Time } from "../ui/time";
import { UndrainComputes } from "./undrain-computes";

const countReady = (parts: { status: string }[]) => parts.filter(({ status }) => status === "Ready").length;

function Capacity({ capacity, allocated }: Pick<RabbitDetail, "capacity" | "allocated">) {
  return (
    <Panel title="Capacity">
      <div className="panel space-y-2 px-3 py-2.5">
        {capacity === null || allocated === null ? (
          <p>
            The total is {capacity === null ? "unknown" : bytes(capacity)}, and the space in use is{" "}
            {allocated === null ? "unknown" : bytes(allocated)}.
          </p>
        ) : (
          <>
            <p className="flex flex-wrap justify-between gap-x-3">
              <span>
                {bytes(allocated)} of {bytes(capacity)} used
              </span>
              <span className="text-muted">{bytes(Math.max(0, capacity - allocated))} free</span>
            </p>
            <Meter share={allocated / capacity} className="block! w-full" />
          </>
        )}
      </div>
    </Panel>
  );
}

/** Computes in the same state for the same reason share a line. */
function InFlux({ computes }: Pick<RabbitDetail, "computes">) {
  const { flux } = usePushed("overview");
  if (flux.state === "none") return null;
  if (flux.state === "silent")
    return <p className="text-muted">Flux has stopped reporting, so their state there is unknown.</p>;
  return [
    ...groupBy(
      computes,
      (one) => `${schedulerText(one) ?? "unknown"} in Flux${reasonsText(one) ? `: ${reasonsText(one)}` : "."}`,
    ),
  ].map(([words, same]) => (
    <p key={words} className={`${same[0]?.scheduler === "up" ? "text-muted" : "text-warn"}`}>
      <b className="font-medium">{compressHostlist(same.map(({ name }) => name))}</b> {same.length === 1 ? "is" : "are"}{" "}
      {words}
    </p>
  ));
}

/** The status is spelt out only where it is not Ready, so that a fault stands out. */
function Computes({ name: rabbit, computes, keepsComputesOut }: RabbitDetail) {
  const aside = computes.length > 0 && `${countReady(computes)} of ${computes.length} links are Ready`;
  return (
    <Panel title="Computes" aside={<span className="text-muted">{aside}</span>}>
      {computes.length === 0 ? (
        <Empty>The rabbit has not reported any.</Empty>
      ) : (
        <ul className="panel grid grid-cols-2 gap-x-3 gap-y-1 px-3 py-2">
          {computes.map(({ name, status }) => (
            <li key={name} className="flex min-w-0 items-start gap-1">
              {status === "Ready" ? (
                <Check aria-label="Ready" className="mt-0.75 size-3.5 shrink-0 text-good" />
              ) : (
                <X aria-hidden className="mt-0.75 size-3.5 shrink-0 text-bad" />
              )}
              {status === "Ready" ? name : <span className="font-medium text-bad">{`${name} ${status}`}</span>}
            </li>
          ))}
        </ul>
      )}
      <InFlux computes={computes} />
      {keepsComputesOut && <UndrainComputes rabbits={rabbit} early />}
    </Panel>
  );
}

function blankSlots(slots: Slot[]): string {
  const blank = slots.filter(({ holds }) => holds !== "drive");
  const names = listed(
    blank.map(({ slot }) => slot),
    blank.length,
  );
  if (blank.length === 0) return "";
  if (blank[0]?.holds === "nothing")
    return blank.length === 1 ? `Slot ${names} is empty.` : `Slots ${names} are empty.`;
  const dead = plural(Math.min(EXPECTED_DRIVES, slots.length) - (slots.length - blank.length), "dead drive");
  return `Slots ${names} read Offline. They hold ${dead}, which NNF does not tell from an empty slot.`;
}

function Drives({ name, drives }: Pick<RabbitDetail, "name" | "drives">) {
  if (drives.length === 0) {
    return (
      <Panel title="Drives">
        <Empty>The rabbit has not reported any.</Empty>
      </Panel>
    );
  }
  const slots = drives.toSorted((a, b) => Number(a.slot) - Number(b.slot));
  const ready = countReady(drives);
  return (
    <Panel
      title="Drives"
      aside={
        <Link href={withQuery("/drives", { rabbit: name })}>
          {ready} of {Math.max(ready, EXPECTED_DRIVES)} are Ready
        </Link>
      }
    >
      <div className="panel px-3 py-2 text-xs">
        <table className="w-full text-left">
          <thead className="text-muted">
            <tr className="*:pb-1 *:font-medium">
              <th>Slot</th>
              <th>Serial number</th>
              <th>Firmware</th>
              <th className="text-right">Wear</th>
              <th className="pl-3">Status</th>
            </tr>
          </thead>
          <tbody>
            {slots
              .filter(({ holds }) => holds === "drive")
              .map(({ slot, status, model, serialNumber, firmware, wearLevel }, at) => (
                <tr key={at} className="*:py-0.5">
                  <td>{slot}</td>
                  <td title={model} className="pr-2 font-mono">
                    {serialNumber ?? <Unknown />}
                  </td>
                  <td className="font-mono">{firmware ?? <Unknown />}</td>
                  <td className="text-right">
                    <Wear wear={wearLevel} />
                  </td>
                  <td className="pl-3">
                    {status === "Ready" ? <span className="text-muted">Ready</span> : <PartStatus status={status} />}
                  </td>
                </tr>
              ))}
          </tbody>
        </table>
        <p className="mt-1.5 border-t pt-1.5 text-muted">
          {blankSlots(slots)} Allocations fail below {DRIVE_FLOOR} drives.
        </p>
      </div>
    </Panel>
  );
}

export function Hardware({ rabbit }: { rabbit: RabbitDetail }) {
  const { conditions } = rabbit;
  return (
    <>
      {isShownDown(rabbit) && (
        <Empty>The rabbit is down. Its capacity, links and drives are as it last reported them.</Empty>
      )}
      <Capacity {...rabbit} />
      <Computes {...rabbit} />
      <Drives {...rabbit} />
      {conditions.length > 0 && (
        <Panel title="Node conditions">
          <ul className="panel space-y-1 px-3 py-2">
            {conditions.map(({ type, status, since, reason, message }) => (
              <li key={type} className="flex flex-wrap justify-between gap-x-2">
                <span className={isBadCondition({ type, status }) ? "font-medium text-warn" : ""}>
                  {type}={status}
                </span>
                <span className="text-muted">{since && <Time at={since} as="ago" />}</span>
                {(message ?? reason) && <span className="w-full text-muted">{message ?? reason}</span>}
              </li>
            ))}
          </ul>
        </Panel>
      )}
    </>
  );
}
