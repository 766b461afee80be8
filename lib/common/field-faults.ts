// A refusal of what a request's fields hold. A script reads the fields' names. A person has never seen those, so a page
// and the client word it again, with the names of their own boxes and flags.
import { Refusal } from "./refusal";

/** `fault` ends a sentence that the field's name begins, as "needs a whole number" does. It names no other field. */
export type FieldFault = { field: string; fault: string };

export const MOST_FAULTS = 5;

/** The reply lists them in `faults`. */
export function badFields(all: FieldFault[]): Refusal {
  const faults = all.slice(0, MOST_FAULTS);
  const message = `${faults.map(({ field, fault }) => `${field}: ${fault}`).join("; ")}.`;
  return new Refusal(400, "bad-request", message, { faults });
}

export const badField = (field: string, fault: string) => badFields([{ field, fault }]);

/** `nameOf` gives what the person knows a field as, if they filled it in at all. A list's items go by the list's name. */
export function faultsInWords(faults: FieldFault[], nameOf: (field: string) => string | undefined): string {
  const sentences = faults.map(({ field, fault }) => `${nameOf(field.replace(/\..*/, "")) ?? "A value"} ${fault}.`);
  return [...new Set(sentences)].join(" ");
}
