import type { z } from "zod";
import type { ClusterCache } from "@/lib/cluster/cache";
import { exportEntries, type ExportFormat } from "@/lib/record/audit/export";
import type { AuditFilter } from "@/lib/record/audit/conditions";
import { Refusal } from "@/lib/common/refusal";
import { expandHostlist } from "@/lib/model/hostlists/hostlist";
import type { AuditRecord } from "@/lib/record/audit/record";
import { CSV, download } from "@/lib/server/api/download";
import { endpoint } from "@/lib/server/api/endpoint";
import { nothing } from "@/lib/server/api/fields";
import * as schemas from "@/lib/server/api/schemas/audit-schemas";

type Needs = { cache: ClusterCache; record: AuditRecord };

const namesIn = (hostlist: string | undefined) => (hostlist?.trim() ? expandHostlist(hostlist) : undefined);

function filterOf(
  { index }: ClusterCache,
  { rabbit, text, ...rest }: z.output<typeof schemas.auditFilter>,
): AuditFilter {
  if (rest.happenedSince && rest.happenedUntil && rest.happenedSince > rest.happenedUntil)
    throw new Refusal(400, "bad-period", "The period ends before it begins.");
  return {
    ...rest,
    rabbits: namesIn(rabbit)?.map((name) => index.rabbitOf(name) ?? name),
    text,
    rabbitOfText: text && index.rabbitOf(text.toLowerCase()),
  };
}

const auditExport = (format: ExportFormat, contentType: string) =>
  endpoint(
    {
      route: `GET /audit.${format}`,
      summary: "Every matching entry, streamed",
      input: schemas.auditFilter,
      reply: contentType,
    },
    ({ cache, record }: Needs, filter) =>
      download(`warren-audit.${format}`, exportEntries(record, filterOf(cache, filter), format)),
  );

export const AUDIT_ENDPOINTS = {
  audit: endpoint(
    {
      route: "GET /audit",
      summary: "Audit entries, latest first by when they happened",
      input: schemas.auditQuery,
      reply: schemas.auditPage,
    },
    ({ cache, record }: Needs, { limit = 100, cursor, ...filter }) =>
      record.page(filterOf(cache, filter), limit, cursor),
  ),
  auditLines: endpoint(
    {
      route: "GET /audit/lines",
      summary: "The same, with one line for all the matching entries of an operation",
      input: schemas.auditQuery,
      reply: schemas.auditLines,
    },
    ({ cache, record }: Needs, { limit = 100, cursor, ...filter }) =>
      record.lines(filterOf(cache, filter), limit, cursor),
  ),
  auditNames: endpoint(
    {
      route: "GET /audit/names",
      summary: "The people and tools in the record",
      input: nothing,
      reply: schemas.auditNames,
    },
    ({ record }: Needs) => record.names(),
  ),
  auditCsv: auditExport("csv", CSV),
  auditJsonl: auditExport("jsonl", "application/x-ndjson; charset=utf-8"),
};
