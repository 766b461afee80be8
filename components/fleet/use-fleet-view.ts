import { parseAsString, useQueryStates } from "nuqs";
import { DEFAULT_SORT } from "./sorting";

const VIEW = {
  q: parseAsString,
  state: parseAsString,
  sort: parseAsString.withDefault(DEFAULT_SORT),
  group: parseAsString,
};

/** What the address says about the fleet page. */
export const useFleetView = () => useQueryStates(VIEW);
export type SetView = ReturnType<typeof useFleetView>[1];
