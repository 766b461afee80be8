import { useMemo, useRef, useState } from "react";

/** Changes which rabbits are selected. */
export type Picker = {
  set(names: string[], chosen: boolean): void;
  replace(names: string[]): void;
  /**
   * A click on one rabbit. For a Shift-click, `range` has all names in the order shown, and the change applies to every
   * rabbit from the one that was clicked last to this one.
   */
  pick(name: string, chosen: boolean, range: string[] | null): void;
};

export function useSelection(): [ReadonlySet<string>, Picker] {
  const [selected, setSelected] = useState<ReadonlySet<string>>(new Set());
  const lastPick = useRef("");
  const picker = useMemo((): Picker => {
    function set(names: string[], chosen: boolean) {
      const changed = new Set(names);
      setSelected(
        (before) => new Set(chosen ? [...before, ...names] : [...before].filter((name) => !changed.has(name))),
      );
    }
    return {
      set,
      replace: (names) => setSelected(new Set(names)),
      pick(name, chosen, range) {
        const ends = [range?.indexOf(lastPick.current) ?? -1, range?.indexOf(name) ?? -1];
        const isRange = range !== null && !ends.includes(-1);
        set(isRange ? range.slice(Math.min(...ends), Math.max(...ends) + 1) : [name], chosen);
        lastPick.current = name;
      },
    };
  }, []);
  return [selected, picker];
}
