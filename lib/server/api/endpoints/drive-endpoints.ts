import type { z } from "zod";
import { toCsv } from "@/lib/common/csv";
import type { Services } from "@/lib/maintenance/engine/services";
import {
  CSV_COLUMNS,
  listDrives,
  matches,
  mostWornFirst,
  summarize,
  toCsvRow,
  worstFirst,
} from "@/lib/model/hardware/drive-list";
import { compressHostlist } from "@/lib/model/hostlists/hostlist";
import * as schemas from "@/lib/server/api/schemas/drive-schemas";
import { CSV, download } from "@/lib/server/api/download";
import { endpoint } from "@/lib/server/api/endpoint";
import { rabbitsIn } from "@/lib/server/api/reads";
import { requireShowable } from "@/lib/server/api/require-ready";

function search(services: Services, { rabbit, sort, ...filter }: z.output<typeof schemas.driveFilter>) {
  requireShowable(services);
  const named = new Set(rabbitsIn(services, rabbit).map(({ name }) => name));
  const all = listDrives(services.cache.rabbits());
  const found = all.filter((drive) => named.has(drive.rabbit) && matches(drive, filter, services.settings.wornAt));
  return { all, found: sort === "wear" ? mostWornFirst(found) : sort === "worst" ? worstFirst(found) : found };
}

export const DRIVE_ENDPOINTS = {
  drives: endpoint(
    {
      route: "GET /drives",
      summary: "Every fitted drive, and a summary of the fleet's",
      input: schemas.driveQuery,
      reply: schemas.drives,
    },
    ({ services }, { offset = 0, limit = Infinity, ...filter }) => {
      const { all, found } = search(services, filter);
      return {
        stale: !services.cache.live,
        drives: found.slice(offset, offset + limit),
        offset,
        total: found.length,
        rabbits: compressHostlist(found.map(({ rabbit }) => rabbit)),
        fleet: summarize(services.cache.rabbits(), all, services.settings.wornAt),
      };
    },
  ),
  drivesCsv: endpoint(
    { route: "GET /drives.csv", summary: "Every matching drive", input: schemas.driveFilter, reply: "text/csv" },
    ({ services }, filter) =>
      download("warren-drives.csv", CSV, toCsv(search(services, filter).found.map(toCsvRow), CSV_COLUMNS)),
  ),
};
