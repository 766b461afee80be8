import { parseAsBoolean, parseAsString, parseAsStringLiteral, useQueryStates } from "nuqs";
import { DEFAULT_SORT } from "./sorting";

export const COLOURINGS = ["state", "use"] as const;
export type Colouring = (typeof COLOURINGS)[number];

const VIEW = {
  q: parseAsString,
  /** Passes over an exact name or id, for every row that contains the text. */
  anyText: parseAsBoolean.withDefault(false),
  state: parseAsString,
  sort: parseAsString.withDefault(DEFAULT_SORT),
  group: parseAsString,
  colour: parseAsStringLiteral(COLOURINGS).withDefault("state"),
};

/** What the address says about the fleet page. */
export const useFleetView = () => useQueryStates(VIEW);
export type SetView = ReturnType<typeof useFleetView>[1];
