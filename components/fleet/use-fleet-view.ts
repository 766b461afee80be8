import { parseAsBoolean, parseAsString, useQueryStates } from "nuqs";
import { DEFAULT_SORT } from "./table/sorting";

const VIEW = {
  q: parseAsString,
  /** Passes over an exact name or id, for every row that contains the text. */
  anyText: parseAsBoolean.withDefault(false),
  state: parseAsString,
  sort: parseAsString.withDefault(DEFAULT_SORT),
  group: parseAsString,
};

/** What the address says about the fleet page. */
export const useFleetView = () => useQueryStates(VIEW);
export type SetView = ReturnType<typeof useFleetView>[1];
