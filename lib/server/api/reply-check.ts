// Has the type checker compare what a handler returns with what its endpoint declares. Nothing here runs.
// reply-check.test-support.ts has an example of each fault that it finds.
import type { z } from "zod";
import type { Json } from "@/lib/common/json";

/** A schema for a reply in JSON, or the content type of any other reply. */
export type Declared = z.ZodType | string;

/** What the caller gets. */
export type Received<Reply extends Declared> = Reply extends z.ZodType ? z.output<Reply> : Response;

/** What a handler may return. This catches a field that is missing or has the wrong type. */
export type Returnable<Reply extends Declared> =
  | Received<Reply>
  | Promise<Received<Reply>>
  | (Reply extends z.ZodType ? Json<Received<Reply>, Buffer> : never);

/**
 * TypeScript lets a value have more fields than its type names, so this looks for those. It gives the path of each, such
 * as "reply.rabbits[].colour", or `never` if there are none. Where `Sent` is a union, each member is looked at in turn.
 */
type Surplus<Sent, Schema, Path extends string> = Sent extends readonly (infer Item)[]
  ? Surplus<Item, Extract<Schema, readonly unknown[]>[number], `${Path}[]`>
  : Sent extends object
    ? SurplusFields<Sent, FormsThatFit<Sent, Schema>, Path>
    : never;

type SurplusFields<Sent, Schema, Path extends string> = {
  // JSON leaves out a field that is undefined.
  [Name in keyof Sent & string]: Sent[Name] extends undefined
    ? never
    : [FieldOf<Schema, Name>] extends [never]
      ? `${Path}.${Name}`
      : Surplus<Sent[Name], FieldOf<Schema, Name>, `${Path}.${Name}`>;
}[keyof Sent & string];

/** A schema can allow several forms, such as a job that runs and one that has ended. */
type FormsThatFit<Sent, Schema> = Schema extends unknown ? (Sent extends Schema ? Schema : never) : never;

/** In any of the forms. `Schema extends unknown` always holds, and only makes TypeScript take them one at a time. */
type FieldOf<Schema, Name> = Schema extends unknown ? Schema[Name & keyof Schema] : never;

type Unwrapped<Returned> = Returned extends Json<infer Value, Buffer> ? Value : Returned;

/** No function has this property, so a handler that must have it is an error, whose message lists the paths. */
type Complaint<Paths> = [Paths] extends [never] ? unknown : { "the reply's schema lacks": Paths };

/** Any handler fits this, except one that returns a field which the schema lacks. */
export type WithNoSurplus<Returned, Reply extends Declared> = Complaint<
  Surplus<Unwrapped<Awaited<Returned>>, Received<Reply>, "reply">
>;
