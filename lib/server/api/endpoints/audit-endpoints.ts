import type { z } from "zod";
import { exportEntries, type ExportFormat } from "@/lib/record/audit/export";
import type { Filter } from "@/lib/record/audit/conditions";
import { Refusal } from "@/lib/common/refusal";
import type { Services } from "@/lib/maintenance/engine/services";
import { expandHostlist } from "@/lib/model/hostlists/hostlist";
import { download } from "@/lib/server/api/download";
import { endpoint } from "@/lib/server/api/endpoint";
import { nothing } from "@/lib/server/api/fields";
import * as schemas from "@/lib/server/api/schemas/audit-schemas";

const namesIn = (hostlist: string | undefined) => (hostlist?.trim() ? expandHostlist(hostlist) : undefined);

function filterOf(
  { cache: { index } }: Services,
  { rabbit, text, ...rest }: z.output<typeof schemas.auditFilter>,
): Filter {
  if (rest.happenedSince && rest.happenedUntil && rest.happenedSince > rest.happenedUntil)
    throw new Refusal(400, "bad-period", "The period ends before it begins.");
  return {
    ...rest,
    rabbits: namesIn(rabbit)?.map((name) => index.rabbitOf(name) ?? name),
    text,
    rabbitOfText: text && index.rabbitOf(text.toLowerCase()),
  };
}

const auditExport = (format: ExportFormat, type: string) =>
  endpoint(
    {
      route: `GET /audit.${format}`,
      summary: "Every matching entry, streamed",
      input: schemas.auditFilter,
      reply: type,
    },
    ({ services }, filter) =>
      download(
        `warren-audit.${format}`,
        `${type}; charset=utf-8`,
        exportEntries(services.record, filterOf(services, filter), format),
      ),
  );

export const AUDIT_ENDPOINTS = {
  audit: endpoint(
    {
      route: "GET /audit",
      summary: "Audit entries, latest first by when they happened",
      input: schemas.auditQuery,
      reply: schemas.auditPage,
    },
    ({ services }, { limit = 100, cursor, ...filter }) =>
      services.record.page(filterOf(services, filter), limit, cursor),
  ),
  auditLines: endpoint(
    {
      route: "GET /audit/lines",
      summary: "The same, with one line for all the matching entries of an operation",
      input: schemas.auditQuery,
      reply: schemas.auditLines,
    },
    ({ services }, { limit = 100, cursor, ...filter }) =>
      services.record.lines(filterOf(services, filter), limit, cursor),
  ),
  auditNames: endpoint(
    {
      route: "GET /audit/names",
      summary: "The people and tools in the record",
      input: nothing,
      reply: schemas.auditNames,
    },
    ({ services }) => services.record.names(),
  ),
  auditCsv: auditExport("csv", "text/csv"),
  auditJsonl: auditExport("jsonl", "application/x-ndjson"),
};
