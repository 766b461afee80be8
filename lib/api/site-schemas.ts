// What the routes accept, and the fields of each reply that scripts can rely on. A reply may hold more.
import { z } from "zod";

const { looseObject: object, array, string, number, boolean } = z;

export const overview = object({
  cluster: string(),
  ready: boolean(),
  trouble: object({ code: string(), since: string(), cause: string() }).nullable(),
  limits: array(
    object({
      limit: string(),
      groups: array(object({ group: string(), out: number(), allowed: number(), total: number() })),
    }),
  ).nullable(),
});
