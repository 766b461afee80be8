// The label of the input for each field of a request. Forms and error messages both take their labels from here, so
// that an error names a field as the user sees it.
import type { Failure } from "@/lib/server/api/dispatch";
import { faultsInWords } from "@/lib/common/field-faults";

export const BOX_LABELS = {
  targets: "Rabbits",
  rabbit: "Rabbits",
  reason: "Reason",
  note: "Note",
  message: "Note",
  text: "Text",
  person: "Person",
  user: "User",
  action: "Action",
  outcome: "Outcome",
  since: "From",
  until: "To",
  happenedSince: "From",
  happenedUntil: "To",
  notBefore: "Start time",
  dueBy: "Due time",
  window: "Window",
  atOnce: "At once",
  run: "The work",
  workEnds: "The work ends when",
  expectFirmware: "Expected firmware",
  expectReboot: "A power cycle is needed",
  healthyFor: "Must stay well for",
  stopAfter: "Stop after",
  firstWave: "First wave",
  taint: "Taint",
  status: "Status",
  firmware: "Firmware",
  serial: "Serial number",
  minWear: "Worn at least",
  maxWear: "Worn at most",
  sort: "Order",
};

export type BoxLabels = Record<string, string>;

/**
 * A refused request's message, with fields named by their labels. `own` overrides labels for a form that uses others.
 */
export function failureText({ error, faults }: Failure, own: BoxLabels = {}): string {
  const labels: BoxLabels = { ...BOX_LABELS, ...own };
  return faults ? faultsInWords(faults, (field) => labels[field] && `“${labels[field]}”`) : error.message;
}
