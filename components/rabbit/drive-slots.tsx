import { present, unique } from "@/lib/common/collections";
import { bytes, listed, plural } from "@/lib/common/words";
import { EXPECTED_DRIVES, isWorking, type Slot } from "@/lib/model/hardware/drives";
import type { RabbitDetail } from "@/lib/model/rabbits/views";
import { withQuery } from "@/components/live/api";
import { Link } from "@/components/ui/controls/link";
import { Meter } from "@/components/ui/meter";
import { Panel, PanelBody } from "@/components/ui/panel";
import { Tile, type TileLook, Tiles } from "./tiles";

/**
 * Words for a drive's status. NNF's hourly SMART check sets Disabled for a worn-out drive, and Failed, which is shown
 * as it is.
 */
const NOT_READY: Record<string, string> = { Offline: "dead", NotPresent: "dead", Disabled: "worn out" };

/**
 * `isOld` means that the drives are only as last reported. NNF reports a dead drive and an empty slot alike: "dead?".
 */
function tileOf(slot: Slot, isOld: boolean, isWorn: boolean): { look: TileLook; words?: string } {
  const { holds, status, wearLevel = 0 } = slot;
  if (holds !== "drive") return holds === "nothing" ? { look: "empty" } : { look: "warn", words: "dead?" };
  const words = status === "Ready" ? `${wearLevel}%` : (NOT_READY[status] ?? status.toLowerCase());
  if (!isWorking(slot)) return { look: "bad", words };
  if (isWorn) return { look: "warn", words };
  return { look: isOld || status !== "Ready" ? "unknown" : "well", words };
}

function labelOf({ slot, holds, status, serialNumber, model, firmware, wearLevel = 0 }: Slot): string {
  if (holds !== "drive") return `Slot ${slot}: ${holds === "nothing" ? "empty" : "empty, or a dead drive"}`;
  const facts = [
    status,
    serialNumber,
    model,
    firmware && `firmware ${firmware}`,
    status === "Ready" && `${wearLevel}% worn`,
  ];
  return `Slot ${slot}: ${present(facts).join(", ")}`;
}

function Space({ capacity, allocated }: Pick<RabbitDetail, "capacity" | "allocated">) {
  if (capacity === null || allocated === null) {
    const used = allocated === null ? "Unknown" : bytes(allocated);
    const total = capacity === null ? "an unknown total" : bytes(capacity);
    return `${used} used of ${total}`;
  }
  return (
    <>
      <Meter share={allocated / capacity} className="w-16" />
      {bytes(allocated)} of {bytes(capacity)} used
    </>
  );
}

export function DriveSlots({ rabbit }: { rabbit: RabbitDetail }) {
  const { name, drives, readyDrives, problems } = rabbit;
  const slots = drives.toSorted((a, b) => Number(a.slot) - Number(b.slot));
  const ready = drives.filter(({ status }) => status === "Ready").length;
  const firmware = unique(present(drives.map((drive) => drive.firmware)));
  const worn = problems.flatMap(({ code, parts }) => (code === "worn-drive" ? parts : []));
  const unsure = slots.filter(({ holds }) => holds === "unknown").map(({ slot }) => slot);
  const dead = Math.min(EXPECTED_DRIVES, slots.length) - (slots.length - unsure.length);
  const subtitle = present([
    readyDrives === null && "As last reported",
    `${ready} of ${Math.max(ready, EXPECTED_DRIVES)} ready`,
    "wear in %",
    firmware.length > 0 && `firmware ${listed(firmware)}`,
  ]).join(" · ");
  const aside = (
    <>
      <span className="flex items-center gap-2 text-muted">
        <Space {...rabbit} />
      </span>
      {slots.length > 0 && <Link href={withQuery("/drives", { rabbit: name })}>Serial numbers</Link>}
    </>
  );
  return (
    <Panel title="Drives" subtitle={slots.length > 0 ? subtitle : "None reported"} aside={aside} className="border-0">
      {slots.length > 0 && (
        <PanelBody className="space-y-2 pb-1">
          <Tiles count={slots.length} onPhone={6}>
            {slots.map((slot, at) => (
              <Tile
                key={at}
                name={slot.slot}
                label={labelOf(slot)}
                {...tileOf(slot, readyDrives === null, worn.includes(`slot ${slot.slot}`))}
              />
            ))}
          </Tiles>
          {unsure.length > 0 && (
            <p className="text-muted">
              Slots {listed(unsure, unsure.length)} hold {plural(dead, "dead drive")}, which NNF does not tell from an
              empty slot.
            </p>
          )}
        </PanelBody>
      )}
    </Panel>
  );
}
