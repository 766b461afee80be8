import { parseAsString, useQueryStates } from "nuqs";
import { OTHER_ACTIONS, OUTCOMES } from "@/lib/audit/entry";
import { ACTIONS } from "@/lib/actions/situation";
import { useRead } from "../live/hooks";
import { Labelled } from "../ui/labelled";
import { toLocal, toUtc } from "../ui/local-time";

const TYPED = { rabbit: "Rabbits", actor: "Person", text: "Text" } as const;
const HINTS = { rabbit: "or their computes", actor: "or a tool", text: "" };
const TIMES = { since: "From", until: "To" } as const;
const CHOSEN = { action: ["Action", [...ACTIONS, ...OTHER_ACTIONS]], outcome: ["Outcome", OUTCOMES] } as const;
const KEYS = ["rabbit", "actor", "text", "action", "outcome", "source", "since", "until"] as const;

export type Filter = Record<(typeof KEYS)[number], string | null>;

const PARSERS = Object.fromEntries([...KEYS, "cursor"].map((key) => [key, parseAsString]));
export const useAuditUrl = () => useQueryStates(PARSERS as Record<keyof Filter | "cursor", typeof parseAsString>);

export function readForm(form: HTMLFormElement): Filter {
  const data = new FormData(form);
  const read = (key: keyof Filter) => {
    const value = data.get(key);
    return (typeof value === "string" && value.trim()) || null;
  };
  const fields = Object.fromEntries(KEYS.map((key) => [key, read(key)])) as Filter;
  return { ...fields, since: toUtc(fields.since), until: toUtc(fields.until) };
}

export const queryOf = ({ rabbit, actor, text, action, outcome, source, since, until }: Filter) => ({
  rabbit: rabbit ?? undefined,
  person: actor ?? undefined,
  text: text ?? undefined,
  action: action ?? undefined,
  outcome: outcome ?? undefined,
  source: source ?? undefined,
  happenedSince: since ?? undefined,
  happenedUntil: until ?? undefined,
});

/** The boxes follow the address without being made anew, which would take the focus from them. */
export function fillForm(form: HTMLFormElement, filter: Filter): void {
  for (const key of KEYS) {
    const box = form.elements.namedItem(key) as HTMLInputElement | HTMLSelectElement;
    box.value = (key in TIMES ? toLocal(filter[key]) : filter[key]) ?? "";
  }
}

const entriesOf = <Key extends string, Value>(record: Record<Key, Value>) => Object.entries(record) as [Key, Value][];

export function FilterFields({ filter }: { filter: Filter }) {
  const { data: known } = useRead("activity", "/audit/names");
  return (
    <>
      {entriesOf(TYPED).map(([name, label]) => (
        <Labelled key={name} label={label} className="grow basis-32">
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
        {known && [...new Set([...known.people, ...known.tools])].map((name) => <option key={name}>{name}</option>)}
      </datalist>
      <input type="hidden" name="source" value={filter.source ?? ""} />
      {entriesOf(CHOSEN).map(([name, [label, choices]]) => (
        <Labelled key={name} label={label} className="grow basis-32">
          <select
            name={name}
            className="field"
            defaultValue={filter[name] ?? ""}
            onChange={({ target }) => target.form?.requestSubmit()}
          >
            <option value="">any</option>
            {choices.map((choice) => (
              <option key={choice}>{choice}</option>
            ))}
          </select>
        </Labelled>
      ))}
      {entriesOf(TIMES).map(([name, label]) => (
        <Labelled key={name} label={label} className="grow basis-44">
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
