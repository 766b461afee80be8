import type { z } from "zod";
import { exportEntries, type ExportFormat } from "@/lib/audit/export";
import type { Filter } from "@/lib/audit/search";
import { expandHostlist } from "@/lib/rabbits/hostlist";
import { endpoint } from "./endpoint";
import * as schemas from "./audit-schemas";

const filterOf = ({ rabbit, ...rest }: z.output<typeof schemas.auditFilter>): Filter => ({
  ...rest,
  rabbits: rabbit?.trim() ? expandHostlist(rabbit) : undefined,
});

const auditExport = (format: ExportFormat, type: string) =>
  endpoint(
    {
      route: `GET /audit.${format}`,
      summary: "Every matching entry, streamed",
      input: schemas.auditFilter,
      reply: type,
    },
    ({ services }, filter) =>
      new Response(exportEntries(services.record, filterOf(filter), format), {
        headers: {
          "content-type": `${type}; charset=utf-8`,
          "content-disposition": `attachment; filename="warren-audit.${format}"`,
        },
      }),
  );

export const AUDIT_ENDPOINTS = {
  audit: endpoint(
    {
      route: "GET /audit",
      summary: "Audit entries, newest first",
      input: schemas.auditQuery,
      reply: schemas.auditPage,
    },
    ({ services }, { limit = 100, cursor, ...filter }) => services.record.page(filterOf(filter), limit, cursor),
  ),
  auditCsv: auditExport("csv", "text/csv"),
  auditJsonl: auditExport("jsonl", "application/x-ndjson"),
};
