// What the routes accept, and the fields of each reply that scripts can rely on. A reply may hold more.
import { looseObject as object, array, string, number, boolean } from "zod";

export const troubles = array(
  object({
    subject: string(),
    path: string(),
    urgent: boolean(),
    problem: string(),
    since: string().nullable(),
    remedy: string(),
  }),
);

export const overview = object({
  troubles,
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
