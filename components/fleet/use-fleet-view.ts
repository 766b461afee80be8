import { parseAsBoolean, parseAsString, useQueryStates } from "nuqs";
import { DEFAULT_SORT } from "./table/sorting";

const VIEW = {
  q: parseAsString,
  /** Finds every row that contains `q`, even where `q` is exactly some name or id. */
  anyText: parseAsBoolean.withDefault(false),
  state: parseAsString,
  sort: parseAsString.withDefault(DEFAULT_SORT),
  group: parseAsString,
};

/** The fleet page's search, filter, order and grouping, which are kept in the URL. */
export const useFleetView = () => useQueryStates(VIEW);
export type SetView = ReturnType<typeof useFleetView>[1];
