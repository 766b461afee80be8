// What is really in a rabbit, and what its node manager last said of it.
import type { Json } from "./objects";

export const FITTED_DRIVES = 16;
/** With fewer, NNF cannot allocate. */
export const DRIVE_FLOOR = 14;
const SLOTS = Array.from({ length: 18 }, (_, at) => at + 1);

/** "Failed" is what a SMART warning gives. An Offline drive looks like an empty slot in the Storage. */
type Death = "Offline" | "Failed";

export type Report = {
  firmware: string;
  dead: Map<number, Death>;
  lostLinks: Set<string>;
  /** The lists as the NnfNode and the Storage have them. */
  inNnfNode: { drives: Json[]; servers: Json[] };
  inStorage: { devices: Json[]; access: { computes: Json[] } };
};

export class Hardware {
  firmware = "104";
  readonly dead = new Map<number, Death>();
  readonly lostLinks = new Set<string>();
  /** What NNF finds when it looks at the rabbit as a whole. */
  status: "Ready" | "Failed" = "Ready";
  /** A manager that is "gone" cannot be made again, as when a quota or a webhook refuses its pod. */
  manager: "well" | "gone" | "crashing" = "well";
  boots = true;
  /** Jobs run on the first. */
  readonly computes: string[];
  readonly fitted: number[];
  report: Report;
  readonly #replacements = new Map<number, number>();
  /** The node manager keeps the serial number of a drive that it has seen alive, until it restarts. */
  #seenAlive = new Set<number>();

  constructor(
    private readonly name: string,
    emptySlots: number[],
  ) {
    this.computes = [`${name}-compute`, `${name}-spare`];
    this.fitted = SLOTS.filter((slot) => !emptySlots.includes(slot));
    this.report = this.#describe(this.firmware);
  }

  get shownDrives() {
    return FITTED_DRIVES - this.report.dead.size;
  }

  get shownFirmware() {
    return this.report.firmware;
  }

  get isReportDue() {
    const { dead, lostLinks } = this.report;
    return (
      dead.size !== this.dead.size ||
      lostLinks.size !== this.lostLinks.size ||
      [...dead].some(([slot, death]) => this.dead.get(slot) !== death) ||
      [...lostLinks].some((compute) => !this.lostLinks.has(compute))
    );
  }

  replace(slot: number) {
    this.dead.delete(slot);
    this.#replacements.set(slot, (this.#replacements.get(slot) ?? 0) + 1);
  }

  /** The firmware's version is read only at a start. */
  takeReport(atStart: boolean) {
    const isSame = !this.isReportDue && (!atStart || (this.dead.size === 0 && this.firmware === this.shownFirmware));
    if (atStart && !isSame) this.#seenAlive = new Set();
    if (!isSame) this.report = this.#describe(atStart ? this.firmware : this.shownFirmware);
  }

  #describe(firmwareVersion: string): Report {
    for (const slot of this.fitted) if (!this.dead.has(slot)) this.#seenAlive.add(slot);
    const drives = SLOTS.map((slot) => ({
      slot: String(slot),
      status: this.fitted.includes(slot) ? (this.dead.get(slot) ?? "Ready") : "Offline",
      ...(this.#seenAlive.has(slot) && {
        serialNumber: `SN-${this.name}-${slot}-${this.#replacements.get(slot) ?? 0}`,
        firmwareVersion,
      }),
    }));
    const computes = this.computes.map((name) => ({ name, status: this.lostLinks.has(name) ? "Offline" : "Ready" }));
    const links = computes.map(({ name, status }) => ({ hostname: name, status }));
    return {
      firmware: firmwareVersion,
      dead: new Map(this.dead),
      lostLinks: new Set(this.lostLinks),
      inNnfNode: { drives, servers: [{ hostname: this.name, status: "Ready" }, ...links] },
      inStorage: {
        devices: drives.map((drive) => (drive.status === "Ready" ? drive : { slot: drive.slot, status: drive.status })),
        access: { computes },
      },
    };
  }
}
