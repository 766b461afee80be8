"use client";
import { Download } from "lucide-react";
import { OTHER_ACTIONS, OUTCOMES } from "@/lib/audit/entry";
import { ACTIONS } from "@/lib/maintenance/situation";
import { withQuery } from "../live/api";
import { useFetched } from "../live/hooks";
import { Button, buttonClass } from "../ui/button";
import { Labelled } from "../ui/labelled";
import { Link } from "../ui/link";
import { Failure } from "../ui/notice";
import { Heading } from "../ui/section";
import { submitTo, useUrlState } from "../ui/use-url-state";
import { AuditEntries } from "./audit-entries";

const TYPED = { rabbit: "Rabbits", actor: "Person", text: "Text" };
const CHOSEN = { action: ["Action", [...ACTIONS, ...OTHER_ACTIONS]], outcome: ["Outcome", OUTCOMES] } as const;
const TIMES = { since: "From", until: "To" };

/** The address holds times in UTC, so that a link means the same to everyone. The boxes show local time. */
const toUtc = (local: string | undefined) => local && new Date(local).toISOString();
const toLocal = (utc: string | undefined) =>
  utc && new Date(utc).toLocaleString("sv-SE").replace(" ", "T").slice(0, 16);

export function AuditScreen() {
  const [{ cursor, ...filter }, setUrl] = useUrlState();
  const { data, error } = useFetched<"audit">("activity", withQuery("/audit", { ...filter, cursor, limit: "50" }));
  const apply = submitTo((fields) =>
    setUrl({ ...fields, since: toUtc(fields.since), until: toUtc(fields.until), cursor: undefined }),
  );
  return (
    <>
      <div className="flex flex-wrap items-start justify-between gap-3">
        <Heading title="Audit">
          Who changed what, through Warren or by any other route. Times are in your own zone.
        </Heading>
        <div className="flex gap-1.5">
          {Object.entries({ csv: "CSV", jsonl: "JSON Lines" }).map(([format, label]) => (
            <a key={format} download className={buttonClass()} href={withQuery(`/api/v1/audit.${format}`, filter)}>
              <Download aria-hidden /> {label}
            </a>
          ))}
        </div>
      </div>
      <form onSubmit={apply} className="flex flex-wrap items-end gap-2">
        {Object.entries(TYPED).map(([name, label]) => (
          <Labelled key={name} label={label} className="grow basis-32">
            <input key={filter[name]} name={name} className="field" defaultValue={filter[name]} />
          </Labelled>
        ))}
        {Object.entries(CHOSEN).map(([name, [label, choices]]) => (
          <Labelled key={name} label={label} className="grow basis-32">
            <select
              key={filter[name]}
              name={name}
              className="field"
              defaultValue={filter[name]}
              onChange={({ target }) => target.form?.requestSubmit()}
            >
              <option value="">any</option>
              {choices.map((choice) => (
                <option key={choice}>{choice}</option>
              ))}
            </select>
          </Labelled>
        ))}
        {Object.entries(TIMES).map(([name, label]) => (
          <Labelled key={name} label={label} className="grow basis-44">
            <input
              key={filter[name]}
              name={name}
              type="datetime-local"
              className="field"
              defaultValue={toLocal(filter[name])}
              suppressHydrationWarning
            />
          </Labelled>
        ))}
        <Button type="submit" look="primary">
          Filter
        </Button>
        {Object.keys(filter).length > 0 && (
          <Link href="/audit" className={buttonClass("quiet")}>
            Clear
          </Link>
        )}
      </form>
      {error ? <Failure error={error} /> : <AuditEntries entries={data?.entries} />}
      <nav aria-label="Pages" className="flex justify-end gap-1.5">
        {cursor && (
          <Link href={withQuery("/audit", filter)} className={buttonClass()}>
            Newest
          </Link>
        )}
        {data?.next && (
          <Link href={withQuery("/audit", { ...filter, cursor: data.next })} className={buttonClass()}>
            Older
          </Link>
        )}
      </nav>
    </>
  );
}
