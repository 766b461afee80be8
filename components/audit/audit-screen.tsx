"use client";
import { useMutation } from "@tanstack/react-query";
import { Download } from "lucide-react";
import { type FormEvent, type MouseEvent, useEffect, useRef } from "react";
import { read, withQuery } from "../live/api";
import { useRead } from "../live/hooks";
import { Button, buttonClass } from "../ui/button";
import { Link } from "../ui/link";
import { Failure } from "../ui/notice";
import { Heading } from "../ui/heading";
import { AuditEntries } from "./audit-entries";
import { fillForm, type Filter, FilterFields, queryOf, readForm, useAuditUrl } from "./audit-filter";

const FORMATS = { csv: "CSV", jsonl: "JSON Lines" };
const fileOf = (format: string, filter: Filter) => withQuery(`/api/v1/audit.${format}`, queryOf(filter));

export function AuditScreen() {
  const [{ cursor, ...filter }, setUrl] = useAuditUrl();
  const { data, error } = useRead("activity", "/audit", { ...queryOf(filter), cursor, limit: 50 });
  const given = Object.fromEntries(Object.entries(filter).flatMap(([key, value]) => (value ? [[key, value]] : [])));
  const isFiltered = Object.keys(given).length > 0;
  const form = useRef<HTMLFormElement>(null);

  const address = JSON.stringify(filter);
  useEffect(() => {
    if (form.current) fillForm(form.current, JSON.parse(address) as Filter);
  }, [address]);

  /** Null if a box is half filled in, which the browser then says. */
  function apply(event: FormEvent | MouseEvent): Filter | null {
    event.preventDefault();
    const typed = form.current?.reportValidity() ? readForm(form.current) : null;
    if (typed) void setUrl({ ...typed, cursor: null });
    return typed;
  }
  // The filter is tried first, as a browser would save a refusal as the file.
  const download = useMutation({
    async mutationFn({ format, typed }: { format: string; typed: Filter }) {
      await read("/audit", { ...queryOf(typed), limit: 1 });
      Object.assign(document.createElement("a"), { href: fileOf(format, typed), download: "" }).click();
    },
  });

  return (
    <>
      <div className="flex flex-wrap items-start justify-between gap-3">
        <Heading title="Audit">
          Who changed what, through Warren or by any other route. Times are in your own zone, and the filter goes by
          when a change happened.
        </Heading>
        <div className="flex gap-1.5">
          {Object.entries(FORMATS).map(([format, label]) => (
            <a
              key={format}
              download
              className={buttonClass()}
              href={fileOf(format, filter)}
              onClick={(event) => {
                const typed = apply(event);
                if (typed) download.mutate({ format, typed });
              }}
            >
              <Download aria-hidden /> {label}
            </a>
          ))}
        </div>
      </div>
      <form ref={form} onSubmit={apply} className="flex flex-wrap items-end gap-2">
        <FilterFields filter={filter} />
        <Button type="submit" look="primary">
          Filter
        </Button>
        {isFiltered && (
          <Link href="/audit" className={buttonClass("quiet")}>
            Clear
          </Link>
        )}
      </form>
      {!error && <Failure error={download.error && { message: `Nothing was exported. ${download.error.message}` }} />}
      {error ? (
        <Failure error={error} />
      ) : (
        <AuditEntries entries={data?.entries} none={isFiltered ? "No entry matches this filter." : undefined} />
      )}
      <nav aria-label="Pages" className="flex justify-end gap-1.5">
        {cursor && (
          <Link href={withQuery("/audit", given)} className={buttonClass()}>
            Newest
          </Link>
        )}
        {data?.next && (
          <Link href={withQuery("/audit", { ...given, cursor: data.next })} className={buttonClass()}>
            Older
          </Link>
        )}
      </nav>
    </>
  );
}
