"use client";
import { useMutation } from "@tanstack/react-query";
import clsx from "clsx";
import { Download } from "lucide-react";
import { type FormEvent, type MouseEvent, useEffect, useRef, useState } from "react";
import { read, withQuery } from "@/components/live/api";
import { useRead } from "@/components/live/hooks";
import { Button, buttonClass } from "@/components/ui/controls/button";
import { Link } from "@/components/ui/controls/link";
import { Failure } from "@/components/ui/notice";
import { Heading } from "@/components/ui/heading";
import { Empty } from "@/components/ui/panel";
import { fillForm, type AuditQuery, FilterFields, queryOf, readForm, useAuditUrl } from "./audit-filter";
import { EntryRow } from "./entry-row";
import { OperationRow } from "./operation-row";
import { Rows } from "./row";

const FORMATS = { csv: "CSV", jsonl: "JSON Lines" };
const fileOf = (format: string, filter: AuditQuery) => withQuery(`/api/v1/audit.${format}`, queryOf(filter));

export function AuditScreen() {
  const [{ cursor, ...filter }, setUrl] = useAuditUrl();
  const { data, error } = useRead("activity", "/audit/lines", { ...queryOf(filter), cursor, limit: 50 });
  const given = Object.fromEntries(Object.entries(filter).flatMap(([key, value]) => (value ? [[key, value]] : [])));
  const isFiltered = Object.keys(given).length > 0;
  // On a phone the filter's inputs would fill the screen, so they are hidden until the user asks for them.
  const [areBoxesWanted, wantBoxes] = useState(false);
  const areBoxesFolded = !isFiltered && !areBoxesWanted;
  const whyEmpty = isFiltered ? "No entry matches this filter." : "Nothing has happened yet.";
  const form = useRef<HTMLFormElement>(null);

  const filterJson = JSON.stringify(filter);
  useEffect(() => {
    if (form.current) fillForm(form.current, JSON.parse(filterJson) as AuditQuery);
  }, [filterJson]);

  /**
   * Puts the form's filter into the URL and returns it. Returns null if an input is invalid, which the browser reports.
   */
  function apply(event: FormEvent | MouseEvent): AuditQuery | null {
    event.preventDefault();
    const typed = form.current?.reportValidity() ? readForm(form.current) : null;
    if (typed) void setUrl({ ...typed, cursor: null });
    return typed;
  }
  // Tries the filter with a small read first. If the server refused the download, the browser would save the error as
  // the file.
  const download = useMutation({
    async mutationFn({ format, typed }: { format: string; typed: AuditQuery }) {
      await read("/audit", { ...queryOf(typed), limit: 1 });
      Object.assign(document.createElement("a"), { href: fileOf(format, typed), download: "" }).click();
    },
  });

  return (
    <>
      <Heading
        title="Audit"
        actions={Object.entries(FORMATS).map(([format, label]) => (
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
      />
      <Failure error={error ?? (download.error && { message: `Nothing was exported. ${download.error.message}` })} />
      <div className="panel">
        {areBoxesFolded && (
          <button type="button" className="link w-full px-4 py-2.5 text-left sm:hidden" onClick={() => wantBoxes(true)}>
            Search the record
          </button>
        )}
        <form
          ref={form}
          onSubmit={apply}
          className={clsx(
            "flex flex-wrap items-end gap-2 px-4 py-3 [&_label>span]:text-xs [&_label>span]:text-muted",
            areBoxesFolded && "max-sm:hidden",
          )}
        >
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
        {!error &&
          (data?.lines.length ? (
            <Rows>
              {data.lines.map(({ entry, operation }) =>
                operation ? (
                  <OperationRow key={operation.id} operation={operation} filter={queryOf(filter)} />
                ) : (
                  <EntryRow key={entry.id} entry={entry} />
                ),
              )}
            </Rows>
          ) : (
            <Empty>{data ? whyEmpty : "Loading…"}</Empty>
          ))}
      </div>
      <nav aria-label="Pages" className="flex justify-end gap-1.5">
        {cursor && (
          <Link href={withQuery("/audit", given)} className={buttonClass()}>
            Newest
          </Link>
        )}
        {!error && data?.next && (
          <Link href={withQuery("/audit", { ...given, cursor: data.next })} className={buttonClass()}>
            Older
          </Link>
        )}
      </nav>
    </>
  );
}
