import type { z } from "zod";
import type { ClusterCache } from "@/lib/cluster/cache";
import { toCsv } from "@/lib/common/csv";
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
import type { Settings } from "@/lib/server/settings/settings";

type Needs = { cache: ClusterCache; settings: Pick<Settings, "wornAt"> };

function search({ cache, settings }: Needs, { rabbit, sort, ...filter }: z.output<typeof schemas.driveFilter>) {
  requireShowable(cache);
  const named = new Set(rabbitsIn(cache, rabbit).map(({ name }) => name));
  const all = listDrives(cache.rabbits());
  const found = all.filter((drive) => named.has(drive.rabbit) && matches(drive, filter, settings.wornAt));
  if (sort === "wear") return { all, found: mostWornFirst(found) };
  if (sort === "worst") return { all, found: worstFirst(found) };
  return { all, found };
}

export const DRIVE_ENDPOINTS = {
  drives: endpoint(
    {
      route: "GET /drives",
      summary: "Every fitted drive, and a summary of the fleet's",
      input: schemas.driveQuery,
      reply: schemas.drives,
    },
    (needs: Needs, { offset = 0, limit = Infinity, ...filter }) => {
      const { cache, settings } = needs;
      const { all, found } = search(needs, filter);
      return {
        stale: !cache.live,
        drives: found.slice(offset, offset + limit),
        offset,
        total: found.length,
        rabbits: compressHostlist(found.map(({ rabbit }) => rabbit)),
        fleet: summarize(cache.rabbits(), all, settings.wornAt),
      };
    },
  ),
  drivesCsv: endpoint(
    { route: "GET /drives.csv", summary: "Every matching drive", input: schemas.driveFilter, reply: CSV },
    (needs: Needs, filter) =>
      download("warren-drives.csv", toCsv(search(needs, filter).found.map(toCsvRow), CSV_COLUMNS)),
  ),
};
