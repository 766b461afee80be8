import type { Kind, Objects } from "@/lib/model/objects/objects";
import type { JobRaw } from "./job-raw";
import type { Metadata, RabbitRaw } from "./raw";

export type Raw = RabbitRaw & JobRaw;

export type Address = {
  group: string;
  /** For a built-in kind. The version of any other is found by discovery. */
  base?: string;
  namespace?: string;
  selectors?: Record<string, string>;
};

export type Watched<K extends Kind> = Address & {
  /** A cluster works without its CRD, and then no such object can exist. */
  optional?: true;
  /** The name of the one object that is read, to which a role can be narrowed. */
  only?: string;
  slim(raw: Raw[K]): Objects[K];
};

export const namespaced = ({ namespace, name }: Metadata) => `${namespace}/${name}`;
export const namesIn = (items: { name?: string }[] = []) => items.flatMap(({ name }) => name || []);
