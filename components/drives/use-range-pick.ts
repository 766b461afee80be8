import { useMutation } from "@tanstack/react-query";
import { useRef } from "react";
import type { ListedDrive } from "@/lib/model/hardware/drive-list";
import type { Picker } from "@/components/fleet/use-selection";
import { type FieldsAt, read } from "@/components/live/api";

/** Null unless both ends are in the list. They are found by what they are, as the list can change between two clicks. */
function rabbitsBetween(drives: ListedDrive[], ends: ListedDrive[]): string[] | null {
  const places = ends.map((end) => drives.findIndex(({ rabbit, slot }) => rabbit === end.rabbit && slot === end.slot));
  if (places.includes(-1)) return null;
  return drives.slice(Math.min(...places), Math.max(...places) + 1).map(({ rabbit }) => rabbit);
}

/**
 * A range goes by rows, as one rabbit's drives lie far apart in the order of wear. Only the rows near the screen are at
 * hand, so a longer range is read from the server.
 */
export function useRangePick(query: FieldsAt<"/drives">, atHand: ListedDrive[], picker: Picker) {
  const lastPick = useRef<ListedDrive>(null);
  const { mutate, reset, error } = useMutation({
    async mutationFn({ ends, chosen }: { ends: ListedDrive[]; chosen: boolean }) {
      const rabbits = rabbitsBetween((await read("/drives", query)).drives, ends);
      if (!rabbits) throw new Error("An end of that range has left the list. Choose it again.");
      picker.set(rabbits, chosen);
    },
  });
  function pick(drive: ListedDrive, chosen: boolean, isRange: boolean) {
    const ends = [(isRange && lastPick.current) || drive, drive];
    lastPick.current = drive;
    const rabbits = rabbitsBetween(atHand, ends);
    if (!rabbits) return mutate({ ends, chosen });
    reset();
    picker.set(rabbits, chosen);
  }
  return { pick, error };
}
