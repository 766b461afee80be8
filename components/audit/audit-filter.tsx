// The audit page's filter: how it is kept in the URL, shown as a form, and sent to the API.
import { createParser, parseAsString, useQueryStates } from "nuqs";
import { ACTION_LABELS } from "@/lib/record/audit/entry";
import { OUTCOME_LABELS } from "@/lib/model/actions/outcomes";
import { personText } from "@/lib/common/people";
import { BOX_LABELS } from "@/components/forms/box-labels";
import { useRead } from "@/components/live/hooks";
import { Labelled } from "@/components/ui/controls/labelled";
import { toLocal, toUtc } from "@/components/ui/text/local-time";

const TEXT_BOXES = { rabbit: BOX_LABELS.rabbit, actor: BOX_LABELS.person, text: BOX_LABELS.text };
const HINTS = { rabbit: "or computes", actor: "or a tool", text: "" };
const TIME_BOXES = { since: BOX_LABELS.since, until: BOX_LABELS.until };
const SELECT_OPTIONS = { action: ACTION_LABELS, outcome: OUTCOME_LABELS };
const KEYS = ["rabbit", "actor", "text", "action", "outcome", "source", "since", "until"] as const;

export type AuditQuery = Record<(typeof KEYS)[number], string | null>;

const parseAsChoice = createParser({ parse: (text) => text.trim().toLowerCase(), serialize: (text: string) => text });
const parserOf = (key: string) => (key in SELECT_OPTIONS ? parseAsChoice : parseAsString);
const PARSERS = Object.fromEntries([...KEYS, "cursor"].map((key) => [key, parserOf(key)]));
export const useAuditUrl = () => useQueryStates(PARSERS as Record<keyof AuditQuery | "cursor", typeof parseAsString>);

export function readForm(form: HTMLFormElement): AuditQuery {
  const data = new FormData(form);
  const read = (key: keyof AuditQuery) => {
    const value = data.get(key);
    return (typeof value === "string" && value.trim()) || null;
  };
  const fields = Object.fromEntries(KEYS.map((key) => [key, read(key)])) as AuditQuery;
  return { ...fields, since: toUtc(fields.since), until: toUtc(fields.until) };
}

/** The filter under the names that the API gives its fields. */
export const queryOf = ({ rabbit, actor, text, action, outcome, source, since, until }: AuditQuery) => ({
  rabbit: rabbit ?? undefined,
  person: actor ?? undefined,
  text: text ?? undefined,
  action: action ?? undefined,
  outcome: outcome ?? undefined,
  source: source ?? undefined,
  happenedSince: since ?? undefined,
  happenedUntil: until ?? undefined,
});

/** Writes the URL's filter into the form's inputs. Remounting them with new defaults would make them lose the focus. */
export function fillForm(form: HTMLFormElement, filter: AuditQuery): void {
  for (const key of KEYS) {
    const box = form.elements.namedItem(key) as HTMLInputElement | HTMLSelectElement;
    box.value = (key in TIME_BOXES ? toLocal(filter[key]) : filter[key]) ?? "";
  }
}

const entriesOf = <Key extends string, Value>(record: Record<Key, Value>) => Object.entries(record) as [Key, Value][];

/** A link can have a value that the list lacks. The box must still show that it filters. */
const withLinked = (choices: Record<string, string>, linked: string | null) =>
  linked && !Object.hasOwn(choices, linked) ? { ...choices, [linked]: linked } : choices;

export function FilterFields({ filter }: { filter: AuditQuery }) {
  const { data: known } = useRead("activity", "/audit/names");
  return (
    <>
      {entriesOf(TEXT_BOXES).map(([name, label]) => (
        <Labelled key={name} label={label} className="grow basis-28">
          <input
            name={name}
            className="field"
            placeholder={HINTS[name]}
            list={name === "actor" ? "known-people" : undefined}
            defaultValue={filter[name] ?? ""}
          />
        </Labelled>
      ))}
      <datalist id="known-people">
        {known &&
          [...new Set([...known.people, ...known.tools])].map((name) => (
            <option key={name} value={name}>
              {personText(name)}
            </option>
          ))}
      </datalist>
      <input type="hidden" name="source" value={filter.source ?? ""} />
      {entriesOf(SELECT_OPTIONS).map(([name, choices]) => (
        <Labelled key={name} label={BOX_LABELS[name]} className="grow basis-28">
          <select
            name={name}
            className="field"
            defaultValue={filter[name] ?? ""}
            onChange={({ target }) => target.form?.requestSubmit()}
          >
            <option value="">Any</option>
            {Object.entries(withLinked(choices, filter[name])).map(([value, label]) => (
              <option key={value} value={value}>
                {label}
              </option>
            ))}
          </select>
        </Labelled>
      ))}
      {entriesOf(TIME_BOXES).map(([name, label]) => (
        <Labelled key={name} label={label} className="grow basis-48">
          <input
            name={name}
            type="datetime-local"
            className="field"
            defaultValue={toLocal(filter[name])}
            suppressHydrationWarning
          />
        </Labelled>
      ))}
    </>
  );
}
