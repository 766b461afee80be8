import type { FleetRow } from "@/lib/server/live/messages";

type Storage = Pick<FleetRow, "capacity" | "allocated">;

/** From 0 to 1, or null where it is not known. */
export const shareUsed = ({ capacity, allocated }: Storage) =>
  capacity && allocated !== null ? Math.min(1, allocated / capacity) : null;

/** Only an empty rabbit reads 0%, and only a full one 100%. */
export function percent(share: number): string {
  if (share === 0 || share === 1) return `${share * 100}%`;
  return `${Math.min(99, Math.max(1, Math.round(share * 100)))}%`;
}
