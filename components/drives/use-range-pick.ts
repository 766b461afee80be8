import { useMutation } from "@tanstack/react-query";
import { useRef } from "react";
import type { ListedDrive } from "@/lib/model/hardware/drive-list";
import type { Picker } from "@/components/fleet/use-selection";
import { type FieldsAt, read } from "@/components/live/api";

/**
 * The rabbits of the rows from one end to the other, or null if an end is not in `drives`. An end is found by its
 * rabbit and slot, and not by its index, since the list can change between two clicks.
 */
function rabbitsBetween(drives: ListedDrive[], ends: ListedDrive[]): string[] | null {
  const indexes = ends.map((end) => drives.findIndex(({ rabbit, slot }) => rabbit === end.rabbit && slot === end.slot));
  if (indexes.includes(-1)) return null;
  return drives.slice(Math.min(...indexes), Math.max(...indexes) + 1).map(({ rabbit }) => rabbit);
}

/**
 * Selects rabbits by click and Shift-click in the table of drives. A range is one of rows, and not of rabbits, since
 * one rabbit's drives lie far apart when the table is sorted by wear. Only the rows near the screen are `loaded`, so
 * for a longer range the whole list is fetched.
 */
export function useRangePick(query: FieldsAt<"/drives">, loaded: ListedDrive[], picker: Picker) {
  const lastPick = useRef<ListedDrive>(null);
  const { mutate, reset, error } = useMutation({
    async mutationFn({ ends, chosen }: { ends: ListedDrive[]; chosen: boolean }) {
      const rabbits = rabbitsBetween((await read("/drives", query)).drives, ends);
      if (!rabbits) throw new Error("An end of that range has left the list. Choose it again.");
      picker.set(rabbits, chosen);
    },
  });
  function pick(drive: ListedDrive, chosen: boolean, isRange: boolean) {
    const anchor = isRange ? lastPick.current : null;
    const ends = [anchor ?? drive, drive];
    lastPick.current = drive;
    const rabbits = rabbitsBetween(loaded, ends);
    if (!rabbits) return mutate({ ends, chosen });
    reset();
    picker.set(rabbits, chosen);
  }
  return { pick, error };
}
