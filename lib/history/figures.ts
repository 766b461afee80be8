/** What is more than nothing never reads as 0. */
export function hours(seconds: number): string {
  if (seconds > 0 && seconds < 180) return "< 0.1";
  return (seconds / 3600).toLocaleString("en-US", { maximumFractionDigits: seconds < 360_000 ? 1 : 0 });
}

/** Rounded down, so that only a period with no outage reads as 100%. */
export const percent = (share: number) => `${Math.floor(share * 10_000 + 1e-9) / 100}%`;

export const plannedAndFaults = ({ planned, faults }: { planned: number; faults: number }) =>
  `${hours(planned)} planned, and ${hours(faults)} to faults`;
