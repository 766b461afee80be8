// The true state of a rabbit's hardware, and what its node manager last reported of it.
import type { Json } from "./objects";

export const FITTED_DRIVES = 16;
/** With fewer, NNF cannot allocate. */
export const DRIVE_FLOOR = 14;
const SLOTS = Array.from({ length: 18 }, (_, at) => at + 1);

/** "Failed" is what a SMART warning gives. An Offline drive looks like an empty slot in the Storage. */
type Death = "Offline" | "Failed";

/** The hardware as the node manager last saw it. */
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
  /** The status that a running node manager would give the rabbit as a whole. */
  status: "Ready" | "Failed" = "Ready";
  /** "gone" means that its pod is deleted and cannot be created again, as when a quota or a webhook refuses it. */
  manager: "well" | "gone" | "crashing" = "well";
  boots = true;
  /** The names of its two computes. Jobs run only on the first. */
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

  /**
   * Brings `report` up to date. It stays the same object if nothing has changed, which is how others detect a change.
   * The node manager reads the firmware version only when it starts.
   */
  takeReport(atStart: boolean) {
    const startChangesIt = atStart && (this.dead.size > 0 || this.firmware !== this.shownFirmware);
    if (!this.isReportDue && !startChangesIt) return;
    if (atStart) this.#seenAlive = new Set();
    this.report = this.#describe(atStart ? this.firmware : this.shownFirmware);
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
