// A report's figures as people read them, on its page and in the client.

/** Seconds as a number of hours. A time above zero is never rounded to "0". */
export function hours(seconds: number): string {
  if (seconds > 0 && seconds < 180) return "< 0.1";
  return (seconds / 3600).toLocaleString("en-US", { maximumFractionDigits: seconds < 360_000 ? 1 : 0 });
}

export const hoursUnit = (seconds: number) => (hours(seconds) === "1" ? "rabbit-hour" : "rabbit-hours");
export const rabbitHours = (seconds: number) => `${hours(seconds)} ${hoursUnit(seconds)}`;

export const TEBIBYTE = 2 ** 40;

/** One unit for used and total, so that the two can be compared at a glance. */
export const tebibytes = (bytes: number) =>
  (bytes / TEBIBYTE).toLocaleString("en-US", { maximumFractionDigits: bytes < 100 * TEBIBYTE ? 1 : 0 });

export const spaceText = ({ used, capacity }: { used: number; capacity: number }) =>
  `${tebibytes(used)} of ${tebibytes(capacity)} TiB`;

/** Rounded down, so that only a period with no outage reads as 100%. */
export const percent = (share: number) => `${Math.floor(share * 10_000 + 1e-9) / 100}%`;

/** Rounded to a whole percentage, except that only exactly 0 reads "0%", and only exactly 1 reads "100%". */
export function wholePercent(share: number): string {
  if (share > 0 && share < 0.005) return "< 1%";
  return `${share < 1 ? Math.min(99, Math.round(share * 100)) : 100}%`;
}

export const plannedAndFaults = ({ planned, faults }: { planned: number; faults: number }) =>
  `${hours(planned)} planned, and ${hours(faults)} to faults`;

type Seconds = Record<"inService" | "out" | "unknown", number>;

export const unknownShare = ({ inService, out, unknown }: Seconds) => unknown / (inService + out + unknown) || 0;

/** If Warren watched less than half of a period, its availability says little, and views must say so first. */
export const isMostlyUnknown = (seconds: Seconds) => unknownShare(seconds) > 0.5;

export const availabilityOf = ({ inService, out }: Seconds) =>
  inService + out > 0 ? inService / (inService + out) : null;

export function availabilityText(seconds: Seconds): string {
  const availability = availabilityOf(seconds);
  if (availability === null) return "Nothing is known of this time";
  if (!isMostlyUnknown(seconds)) return `${percent(availability)} in service`;
  return `Mostly unknown. Of the ${wholePercent(1 - unknownShare(seconds))} that Warren watched, ${percent(availability)} in service`;
}
