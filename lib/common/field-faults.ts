// Refusals of a request whose fields are invalid. The reply names each field as the API does, which suits scripts.
// People do not know those names, so the pages and the command-line client put their own labels and flags in their
// place, with `faultsInWords`.
import { Refusal } from "./refusal";

/**
 * `fault` completes a sentence that begins with the field's name, such as "needs a whole number". It must not mention
 * another field, as that name would not be replaced by a label.
 */
export type FieldFault = { field: string; fault: string };

export const MOST_FAULTS = 5;

/** A 400 refusal whose reply lists the first few faults in `faults`. */
export function badFields(all: FieldFault[]): Refusal {
  const faults = all.slice(0, MOST_FAULTS);
  const message = `${faults.map(({ field, fault }) => `${field}: ${fault}`).join("; ")}.`;
  return new Refusal(400, "bad-request", message, { faults });
}

export const badField = (field: string, fault: string) => badFields([{ field, fault }]);

/**
 * The faults as sentences for a person. `nameOf` gives a field's label or flag, or undefined for a field that the
 * person did not fill in. A fault in a list's item, such as `rabbits.2`, is reported under the list's name.
 */
export function faultsInWords(faults: FieldFault[], nameOf: (field: string) => string | undefined): string {
  const sentences = faults.map(({ field, fault }) => `${nameOf(field.replace(/\..*/, "")) ?? "A value"} ${fault}.`);
  return [...new Set(sentences)].join(" ");
}
